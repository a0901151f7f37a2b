// Package manifest finds the Kubernetes objects in YAML documents.
//
// A Batch has the documents of a run. Each parses, when it is asked for, into a
// Parsed, which has its Objects and the findings on its text.
package manifest

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Object is one Kubernetes object of a document.
type Object struct {
	schema.GroupVersionKind
	APIVersion string
	Node       *yaml.Node
	Tree       *yamltext.Tree
	// Index is for those who search the object once for each finding. It does not see later edits of keys.
	Index yamlnode.Index

	// list is the sequence that holds Node, if it is an item of a List.
	list *yaml.Node

	// locate is set for an object that stands for text elsewhere.
	locate func([]yamlnode.Step) finding.Location

	searches atomic.Int32
	indexed  sync.Once
	arrivals map[*yaml.Node]yamlnode.Step
}

// Elsewhere makes an object of a node that was built or put together, whose parts a function places. It has no Tree.
func Elsewhere(n *yaml.Node, locate func(steps []yamlnode.Step) finding.Location) *Object {
	o := &Object{Node: n, locate: locate}
	o.Retype()
	return o
}

// Get follows keys from the object's root.
func (o *Object) Get(keys ...string) *yaml.Node { return yamlnode.Get(o.Node, keys...) }

// Name is metadata.name.
func (o *Object) Name() string { return yamlnode.TextAt(o.Node, "metadata", "name") }

// Namespace is metadata.namespace.
func (o *Object) Namespace() string { return yamlnode.TextAt(o.Node, "metadata", "namespace") }

// Annotation is the text of one annotation.
func (o *Object) Annotation(key string) string {
	return yamlnode.TextAt(o.Node, "metadata", "annotations", key)
}

// Labels is metadata.labels.
func (o *Object) Labels() map[string]string { return yamlnode.Strings(o.Get("metadata", "labels")) }

// Is reports whether the object is of that group and kind.
func (o *Object) Is(group, kind string) bool { return o.Kind == kind && o.Group == group }

// Resource names the object in findings.
func (o *Object) Resource() *finding.Resource {
	return &finding.Resource{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace(), Name: o.Name()}
}

// Retype reads apiVersion and kind again, after an edit that may have changed them.
func (o *Object) Retype() {
	if apiVersion := yamlnode.TextAt(o.Node, "apiVersion"); apiVersion != "" {
		o.APIVersion = apiVersion
	}
	if kind := yamlnode.TextAt(o.Node, "kind"); kind != "" {
		o.Kind = kind
	}
	o.Group, o.Version = "", o.APIVersion
	if group, version, ok := strings.Cut(o.APIVersion, "/"); ok {
		o.Group, o.Version = group, version
	}
}

// HasExtension reports whether a path ends in .yaml, .yml or .json, in any case.
func HasExtension(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// KustomizationNames are the file names that kustomize looks for.
var KustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

var nameHash = lazy.Regexp(`-[24-9bcdfghkmt]{10}$`)

// WithoutHash takes off the suffix by which kustomize renames a generated object whenever its data changes.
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

// ConfiguresTool reports whether the object is a tool's settings by its kind or its use, whatever it is marked as.
func (o *Object) ConfiguresTool() bool {
	switch o.Group {
	case "kustomize.config.k8s.io", "slipway.dev", "fn.kpt.dev", "kpt.dev":
		return o.Group != "kpt.dev" || o.Kind == "Kptfile"
	}
	if o.Kind == "" || o.APIVersion == "" {
		name := path.Base(strings.ReplaceAll(o.Tree.Document.Source.Name, `\`, "/"))
		return slices.Contains(KustomizationNames, name) || slices.Contains(KustomizationNames, path.Base(host.Path(o.Node)))
	}
	return o.Annotation("config.kubernetes.io/function") != "" || o.isFunctionConfig()
}

// isFunctionConfig spots the file that kpt took the function's configuration from.
func (o *Object) isFunctionConfig() bool {
	if !host.IsResourceList(o.Tree.Root) {
		return false
	}
	config := yamlnode.Get(o.Tree.Root, "functionConfig")
	return config != nil && o.Kind == yamlnode.TextAt(config, "kind") && o.Name() == yamlnode.TextAt(config, "metadata", "name") &&
		yamlnode.Equal(o.Get("data"), yamlnode.Get(config, "data"))
}

// IsJSONPatch reports whether a document is a list of JSON 6902 operations.
func IsJSONPatch(root *yaml.Node) bool {
	return slices.ContainsFunc(yamlnode.Items(root), func(n *yaml.Node) bool { return yamlnode.Get(n, "op") != nil && yamlnode.Get(n, "path") != nil })
}
