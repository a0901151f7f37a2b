package render

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// clean removes the status and the metadata that the server writes.
func clean(object *manifest.Object, kind *openapi.Kind) {
	manifest.StripServerFields(object.Node)
	if !kind.BuiltIn() || object.Group == "apiextensions.k8s.io" {
		return
	}
	// Older servers write an empty timestamp into each template.
	yamlnode.Walk(object.Get("spec"), func(_ string, n *yaml.Node) bool {
		metadata := yamlnode.Get(n, "metadata")
		if yamlnode.Delete(metadata, "creationTimestamp") && len(metadata.Content) == 0 {
			yamlnode.Delete(n, "metadata")
		}
		return true
	})
}
