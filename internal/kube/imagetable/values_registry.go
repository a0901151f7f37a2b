package imagetable

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// sharedRegistry is a value that a chart puts before the names of all its images.
type sharedRegistry struct {
	node *yaml.Node
	// overrides is set if it also replaces an image's own registry.
	overrides bool
}

// sharedRegistries are the usual paths of such a value.
var sharedRegistries = []struct {
	path      []string
	overrides bool
}{
	{[]string{"global", "imageRegistry"}, true},
	{[]string{"global", "image", "registry"}, true},
	{[]string{"global", "registry"}, false},
	{[]string{"global", "hub"}, false},
	{[]string{"global", "systemDefaultRegistry"}, false},
	{[]string{"global", "cattle", "systemDefaultRegistry"}, false},
	{[]string{"imageRegistry"}, false},
	{[]string{"hub"}, false},
}

func sharedRegistryOf(values *yaml.Node) sharedRegistry {
	for _, usual := range sharedRegistries {
		n := yamlnode.Get(values, usual.path...)
		// A key such as hub has other meanings too.
		if text := yamlnode.Text(n); text != "" && (usual.overrides || looksLikeRegistry(text)) {
			return sharedRegistry{n, usual.overrides}
		}
	}
	return sharedRegistry{}
}

func looksLikeRegistry(text string) bool {
	return mayStartImage(text) && (image.HasHost(text+"/") || strings.HasPrefix(text, "${"))
}

// applyTo puts the registry before a name that has none. The name can then not be changed,
// since other images share the registry.
func (r sharedRegistry) applyTo(f *Field) {
	isComplete := image.HasHost(f.Node.Value) || image.HasHost(f.Prefix+"/") || strings.HasPrefix(f.Node.Value, "${")
	if r.node == nil || isComplete || f.HasNode(r.node) || f.ownRegistry() != "" && !r.overrides {
		return
	}
	prefix := strings.TrimSuffix(r.node.Value, "/") + "/" + f.Prefix
	f.Prefix = strings.TrimSuffix(prefix, "/")
	f.NameIsGuess = true
}
