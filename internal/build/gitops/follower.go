// Package gitops finds the clusters of a repository. It starts at each root, and lets
// the followers of Flux and Argo CD build what their objects name, however deep.
package gitops

import (
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Follower builds what one controller would.
type Follower struct {
	// Kinds are those of the objects that name something to deploy.
	Kinds []schema.GroupKind
	// Follow must be quick, since it may be asked more than once. The slow work is in the lead's Build.
	Follow func(*Cluster, Object) Lead
}

// Lead says what one object deploys, and how to build it.
type Lead struct {
	// Folders are those of this repository that the build starts from.
	Folders []string
	// Awaits names objects that the build wants and the cluster lacks so far. Other units are built first, since they may have them.
	Awaits []string
	// Last puts the build after all others, as suits a chart, which may ask what kinds the cluster has.
	Last bool
	// Destination names the cluster that the unit goes to, if that is not the object's own.
	Destination string
	// Namespace and Apply are as in the unit's Placement.
	Namespace string
	Apply     unit.Applying
	Build     func() (unit.Built, error)
}

// Object is an object of a unit that has been built.
type Object struct {
	*manifest.Object
	Unit *unit.Unit
}

// Exists is false for what Find gives when there is no such object.
func (o Object) Exists() bool { return o.Object != nil }

// Spec follows keys from the object's spec.
func (o Object) Spec(keys ...string) *yaml.Node { return yamlnode.Get(o.Get("spec"), keys...) }

// Namespace is the object's own, or else its unit's. It is empty if neither is known.
func (o Object) Namespace() string {
	if namespace := o.Object.Namespace(); namespace != "" {
		return namespace
	}
	return o.Unit.Namespace
}

// String names the object for a reader.
func (o Object) String() string {
	return finding.Resource{Kind: o.Kind, Namespace: o.Namespace(), Name: o.Name()}.String()
}

// PlaceOf is where the author of one of the object's nodes can change it. For any other node it is the object's own place.
func (o Object) PlaceOf(n *yaml.Node) finding.Place {
	steps := o.Steps(n)
	return o.Unit.Locate(unit.FieldAt(o.Object, steps))
}

// Locate is PlaceOf for the last node along some steps that is the object's. The steps may start in a node that was made from its parts.
func (o Object) Locate(steps []yamlnode.Step) finding.Place {
	for i := len(steps) - 1; i >= 0; i-- {
		if len(o.Steps(steps[i].Node())) > 0 {
			return o.PlaceOf(steps[i].Node())
		}
	}
	return o.PlaceOf(o.Get("spec"))
}

// Subject names the object in a finding.
func (o Object) Subject() finding.Subject {
	return finding.Subject{Resource: o.Resource(), Ignores: o.Annotation(manifest.IgnoreAnnotation)}
}

// Fault makes a finding on one of the object's nodes, for the unit that the object names.
func (o Object) Fault(rule *finding.Rule, at *yaml.Node, format string, args ...any) finding.Finding {
	return o.Finding(rule, at, format, args...).In(o.PlaceOf(at))
}

// NotInSource is the Fault of a node that names something beyond the boundary.
func (o Object) NotInSource(at *yaml.Node, what string, refusal *files.OutsideError) finding.Finding {
	return o.Fault(finding.GitOpsInvalid, at, "%s", unit.NotInSource(what, refusal).Message())
}

// IsUnfilled reports whether some text of the object holds a variable or an encrypted value, so that it cannot be followed.
func (o Object) IsUnfilled(text string) bool {
	return placeholder.In(text, placeholder.Variable|placeholder.Encrypted)
}

// DeadEnd is the lead of an object that cannot be followed. It takes a function, since placing a finding is slow.
func DeadEnd(why func() finding.Finding) Lead {
	return Lead{Build: func() (unit.Built, error) { return unit.Failed(why()), nil }}
}

// Within places the nodes of a tree that was parsed from one of the object's text values.
func (o Object) Within(input *load.Input, value *yaml.Node, tree *yamltext.Tree) func(*yaml.Node) finding.Place {
	inner := manifest.Data(tree)
	return func(n *yaml.Node) finding.Place {
		outer, steps := o.PlaceOf(value), inner.Steps(n)
		place := outer.Within(inner.Place(steps))
		if file := firstMapping(input, outer.TextFile); file != nil {
			place = file.Place(yamlnode.RouteOf(steps).From(file.Node))
			place.Secrecy = finding.Public // a values file is no object, and would otherwise count as secret
		}
		if o.Kind == "Secret" {
			place.Secrecy = finding.Secret
		}
		return place
	}
}

// firstMapping reads a file that a generator took a value from. It is nil if there is none.
func firstMapping(input *load.Input, path string) *manifest.Object {
	source, err := snapshot.Source(input.Files, path)
	if err != nil {
		return nil
	}
	for _, document := range source.Documents() {
		if tree := document.Parse(); yamlnode.IsMapping(tree.Root) {
			return manifest.Data(tree)
		}
	}
	return nil
}
