package lifecycle

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// CreatedNamespace reports whether the spec of a HelmRelease or an Application tells its controller to create the
// target namespace, and returns the labels that the controller then gives it.
func CreatedNamespace(spec *yaml.Node, namespace string) (labels map[string]string, isCreated bool) {
	switch {
	case yamlnode.IsTrue(yamlnode.Get(spec, "install", "createNamespace")):
		return map[string]string{"name": namespace}, true
	case CreateNamespaceOption(spec) != nil:
		return yamlnode.Strings(yamlnode.Get(spec, "syncPolicy", "managedNamespaceMetadata", "labels")), true
	}
	return nil, false
}

// CreateNamespaceOption returns the sync option CreateNamespace=true in an Application's spec, or nil.
func CreateNamespaceOption(spec *yaml.Node) *yaml.Node {
	for _, option := range yamlnode.Items(yamlnode.Get(spec, "syncPolicy", "syncOptions")) {
		if option.Value == "CreateNamespace=true" {
			return option
		}
	}
	return nil
}
