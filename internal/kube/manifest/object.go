// Package manifest finds the Kubernetes objects in YAML documents.
//
// A Batch holds the documents of a run. Each document is parsed on demand into a
// Parsed, which contains its Objects and the findings about its text.
package manifest

import (
	"strings"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Object is one Kubernetes object of a document.
type Object struct {
	schema.GroupVersionKind
	APIVersion string
	Node       *yaml.Node
	Tree       *yamltext.Tree
	// Index speeds up repeated look-ups of keys, such as one for each finding. It does not see later edits of keys.
	Index yamlnode.Index

	// list is the sequence that holds Node, if it is an item of a List.
	list *yaml.Node

	// locate is set for an object without a Tree, whose text is somewhere else.
	locate func([]yamlnode.Step) finding.Location

	// These are for Steps: it counts its calls, and after many it indexes the step that leads to each node.
	searches atomic.Int32
	indexed  sync.Once
	stepTo   map[*yaml.Node]yamlnode.Step
}

// NewDetached returns an object for a node that was assembled in memory. It has no Tree,
// and locate says where each of its fields is written.
func NewDetached(n *yaml.Node, locate func(steps []yamlnode.Step) finding.Location) *Object {
	o := &Object{Node: n, locate: locate}
	o.RefreshKind()
	return o
}

// Get returns the node at a path of keys from the object's root, or nil.
func (o *Object) Get(keys ...string) *yaml.Node { return yamlnode.Get(o.Node, keys...) }

// Name is metadata.name.
func (o *Object) Name() string { return yamlnode.TextAt(o.Node, "metadata", "name") }

// Namespace is metadata.namespace.
func (o *Object) Namespace() string { return yamlnode.TextAt(o.Node, "metadata", "namespace") }

// Annotation returns the value of an annotation, or "".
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

// RefreshKind reads apiVersion and kind again, after an edit that may have changed them.
func (o *Object) RefreshKind() {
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
