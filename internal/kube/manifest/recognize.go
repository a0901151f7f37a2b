package manifest

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/schemas"
)

// HasExtension reports whether a path ends in .yaml, .yml or .json, in any case.
func HasExtension(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// KustomizationNames are the file names that kustomize looks for.
var KustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

var nameHash = lazy.Regexp(`-[24-9bcdfghkmt]{10}$`)

// WithoutHash removes the hash of the data that kustomize appends to a generated object's name.
func WithoutHash(name string) string { return nameHash().ReplaceAllString(name, "") }

// IsLocal reports whether the object configures a tool and never reaches a cluster.
func (o *Object) IsLocal() bool {
	local := o.Annotation("config.kubernetes.io/local-config")
	return local != "" && local != "false" || o.ConfiguresTool()
}

// The type of Slipway's own configuration.
const (
	ConfigAPIVersion = "slipway.dev/v1"
	ConfigKind       = "Slipway"
)

// ConfiguresTool reports whether the object is a tool's configuration by its kind or its use,
// whether or not it has the local-config annotation.
func (o *Object) ConfiguresTool() bool {
	switch o.Group {
	case "kustomize.config.k8s.io", "slipway.dev", "fn.kpt.dev", "kpt.dev":
		return o.Group != "kpt.dev" || o.Kind == "Kptfile"
	}
	if o.Kind == "" || o.APIVersion == "" {
		name := path.Base(strings.ReplaceAll(o.Tree.Document.Source.Name, `\`, "/"))
		return slices.Contains(KustomizationNames, name) ||
			slices.Contains(KustomizationNames, path.Base(host.Path(o.Node)))
	}
	return o.Annotation("config.kubernetes.io/function") != "" || o.isFunctionConfig()
}

// isFunctionConfig reports whether the object is the one that kpt took the function's configuration from.
func (o *Object) isFunctionConfig() bool {
	if !host.IsResourceList(o.Tree.Root) {
		return false
	}
	config := yamlnode.Get(o.Tree.Root, "functionConfig")
	return config != nil &&
		o.Kind == yamlnode.TextAt(config, "kind") &&
		o.Name() == yamlnode.TextAt(config, "metadata", "name") &&
		yamlnode.Equal(o.Get("data"), yamlnode.Get(config, "data"))
}

// IsJSONPatch reports whether a document is a list of JSON 6902 operations.
func IsJSONPatch(root *yaml.Node) bool {
	return slices.ContainsFunc(yamlnode.Items(root), func(n *yaml.Node) bool {
		return yamlnode.Get(n, "op") != nil && yamlnode.Get(n, "path") != nil
	})
}

// IsBuiltInKind reports whether Kubernetes itself has a kind of this name, in any group.
func IsBuiltInKind(kind string) bool {
	return slices.ContainsFunc(schemas.Resources(), func(r *apidata.Resource) bool { return r.Kind == kind })
}
