// Package reftable is the table of which field refers to which object.
// Rendering follows it when objects move, and linting checks it.
package reftable

import (
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// The kinds that references name most.
var (
	Namespace      = schema.GroupKind{Kind: "Namespace"}
	Service        = schema.GroupKind{Kind: "Service"}
	ServiceAccount = schema.GroupKind{Kind: "ServiceAccount"}
	ConfigMap      = schema.GroupKind{Kind: "ConfigMap"}
	Secret         = schema.GroupKind{Kind: "Secret"}
	Claim          = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	// AnyKind is used where the reference does not give a kind.
	AnyKind = schema.GroupKind{Kind: "*"}
)

// Need says when a missing target is reported.
type Need int

// The needs, from the weakest to the strongest.
const (
	// Unchecked references are never reported. They are only updated when their target moves.
	Unchecked Need = iota
	// External references usually name what is created by hand or by a platform, so only a clear typo is reported.
	External
	// Weak references often name what is created elsewhere, so they are reported only if the input has
	// other objects of the kind.
	Weak
	// Deployed references often name what another folder defines. They are Weak, unless Flux or Argo CD
	// deploys the referrer.
	Deployed
	// Strong references break the object if the target is missing.
	Strong
)

// Ref is one reference.
type Ref struct {
	Kind schema.GroupKind
	// Name is empty for a reference to every object of the kind in Namespace.
	Name string
	// Namespace is empty where it is the referrer's own, or the target has none.
	Namespace string
	// InAnyNamespace is set if an empty Namespace does not mean the referrer's own.
	InAnyNamespace bool
	Need           Need
	// Node is where the name is written. Keys and Port name parts of the target.
	Node *yaml.Node
	Keys []*yaml.Node
	Port *yaml.Node
	// NeedsText is set if Keys are read as environment variables, which cannot come from a ConfigMap's binaryData.
	NeedsText bool
	// NamespaceNode is where the namespace is written, if that is a field of its own.
	NamespaceNode *yaml.Node
	// Guess is set for text that is a reference only if such an object is in exactly that namespace.
	Guess bool
	// Move changes the reference to another namespace. It is nil if the reference cannot name a namespace.
	Move func(namespace string)
}

// reader finds the references in the node that a row's path leads to.
type reader func(n *yaml.Node, found func(Ref))

// row is one entry of the table: the path of a field, and how to read the references in it.
type row struct {
	path []string
	read reader
}

// at returns a row. In path, * matches each item of a list.
func at(path string, read reader) row { return row{strings.Split(path, "/"), read} }

// annotation returns a row for an annotation, whose key may contain a slash.
func annotation(key string, read reader) row {
	return row{[]string{"metadata", "annotations", key}, read}
}

func readRows(n *yaml.Node, rows []row, found func(Ref)) {
	for _, row := range rows {
		yamlnode.Select(n, row.path, func(n *yaml.Node) { row.read(n, found) })
	}
}

// Of lists the references of an object and of its pod templates.
func Of(object *manifest.Object, templates []pods.Template) (all []Ref) {
	found := func(ref Ref) { all = append(all, ref) }
	apply := func(n *yaml.Node, rows []row) { readRows(n, rows, found) }
	apply(object.Get("metadata", "annotations"), ofAnnotations)
	apply(object.Node, ofKind[object.GroupKind()])
	if strings.Contains(object.Group, ".") {
		apply(object.Node, ofProject()[object.Group])
		apply(object.Node, ofCrossplaneResources)
	}
	for _, template := range templates {
		apply(template.Spec, ofPod)
		for _, container := range template.Containers() {
			apply(container.Node, ofContainer)
		}
	}
	return all
}
