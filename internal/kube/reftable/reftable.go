// Package reftable is the one table of which field refers to which object.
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
	// AnyKind stands for a kind that the reference does not give.
	AnyKind = schema.GroupKind{Kind: "*"}
)

// Need says what follows if the target is absent.
type Need int

// The needs.
const (
	// Unchecked references only follow a move.
	Unchecked Need = iota
	// External ones usually name what is made by hand or by a platform, so only a plain typo is reported.
	External
	// Weak ones often name what is made elsewhere, so they count only where the input has others of the kind.
	Weak
	// Deployed ones often name what another folder has. They are Weak, unless Flux or Argo CD deploys the referrer.
	Deployed
	// Strong ones break the object.
	Strong
)

// Ref is one reference.
type Ref struct {
	Kind schema.GroupKind
	// Name is empty for every object of the kind in Namespace.
	Name string
	// Namespace is empty where it is the referrer's own, or the target has none.
	Namespace string
	// InAnyNamespace says that an empty Namespace is not the referrer's own.
	InAnyNamespace bool
	Need           Need
	// Node is where the name is written. Keys and Port name parts of the target.
	Node *yaml.Node
	Keys []*yaml.Node
	Port *yaml.Node
	// NeedsText says that Keys are read as variables, which cannot come from a ConfigMap's binaryData.
	NeedsText bool
	// NamespaceNode is where the namespace is written, if that is a field of its own.
	NamespaceNode *yaml.Node
	// Guess marks text that is a reference only if an object is in exactly that namespace.
	Guess bool
	// Move writes another namespace. It is nil where the reference cannot name one.
	Move func(namespace string)
}

// reader finds the references in the node that a row's path leads to.
type reader func(n *yaml.Node, found func(Ref))

type row struct {
	path []string
	read reader
}

// at makes a row. In path, * is each item of a list.
func at(path string, read reader) row { return row{strings.Split(path, "/"), read} }

// annotation makes a row for an annotation, whose key may have a slash.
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
