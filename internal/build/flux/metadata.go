package flux

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// withCommonMetadata sets a deployer's commonMetadata on the objects themselves, and not on their pod templates.
func withCommonMetadata(o gitops.Object, built unit.Built) unit.Built {
	common := pick(o.Spec("commonMetadata"), "labels", "annotations")
	if yamlnode.IsEmpty(common) {
		return built
	}
	return rewrite{
		change: func(body []byte, read func() gitops.Object) []byte {
			object := read()
			if !yamlnode.IsMapping(object.Get("metadata")) {
				return body
			}
			root := yamlnode.Copy(object.Node)
			metadata := yamlnode.Get(root, "metadata")
			for field, entries := range yamlnode.Entries(common) {
				if !yamlnode.IsMapping(yamlnode.Get(metadata, field)) {
					yamlnode.Set(metadata, field, yamlnode.NewMapping())
				}
				for key, value := range yamlnode.Entries(entries) {
					yamlnode.Set(yamlnode.Get(metadata, field), key, yamlnode.Detach(value))
				}
			}
			return yamlnode.AppendJSON(nil, root)
		},
		locate: func(after unit.Field, _ *yaml.Node, location finding.Location) finding.Location {
			if steps := after.Steps; len(steps) == 3 && steps[0].Key() == "metadata" {
				if set := yamlnode.Get(common, steps[1].Key(), steps[2].Key()); set != nil {
					return o.LocationOf(set)
				}
			}
			return location
		},
	}.apply(built)
}
