// Package gitops finds the clusters of a repository. It starts at each root, and lets
// the followers of Flux and Argo CD build what their objects name, however deep.
package gitops

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Follower builds what a controller would for one kind of object that names something to deploy.
type Follower struct {
	Kind schema.GroupKind
	// Follow must be quick, since it may be asked more than once. The slow work is in the lead's Build.
	Follow func(*Cluster, Object) Lead
	// Conclude revises the findings of the object's unit, once the whole cluster is built. It may be nil.
	Conclude func(*Cluster, Object, []finding.Finding) []finding.Finding
	// Review checks any unit of a cluster, once all clusters are built and only for linting. It may be nil.
	Review func(*Cluster, *unit.Unit) []finding.Finding
}

// Lead says what one object deploys, and how to build it.
type Lead struct {
	// Folders are those of this repository that the build starts from.
	Folders []string
	// Awaits names objects that the build wants and the cluster lacks so far. If one turns up later, the unit is built again.
	Awaits []string
	// Last puts the build after all others, as suits a chart, which may ask what kinds the cluster has.
	Last bool
	// Generates says that the unit is made from the object's own text, and not from files.
	Generates bool
	// Destination names the cluster that the unit goes to, if that is not the object's own.
	Destination string
	// Namespace and Apply are as in the unit's Placement.
	Namespace string
	Apply     unit.Applying
	Build     func() (unit.Built, error)
	// Paths is as in the unit's Placement.
	Paths func() []unit.FileField
}

// Object is an object of a unit that has been built.
type Object struct {
	*manifest.Object
	Unit *unit.Unit
	// Origins places the nodes that were made or read for the object, and are not its own. It may be nil.
	Origins map[*yaml.Node]Locator
}

// Locator says where the author of a node can change it.
type Locator func(*yaml.Node) finding.Location

// Exists is false for what Find gives when there is no such object.
func (o Object) Exists() bool { return o.Object != nil }

// Spec follows keys from the object's spec.
func (o Object) Spec(keys ...string) *yaml.Node { return yamlnode.Get(o.Get("spec"), keys...) }

// Namespace is the object's own, or else its unit's. It is empty if neither is known.
func (o Object) Namespace() string { return cmp.Or(o.Object.Namespace(), o.Unit.Namespace) }

// String names the object for a reader.
func (o Object) String() string {
	return finding.Resource{Kind: o.Kind, Namespace: o.Namespace(), Name: o.Name()}.String()
}

// LocationOf is where the author of a node can change it. For a node of unknown origin it is the object's own place.
func (o Object) LocationOf(n *yaml.Node) finding.Location {
	if location := o.Origins[n]; location != nil {
		return location(n)
	}
	return o.Unit.Locate(unit.FieldAt(o.Object, o.Steps(n)))
}

// LocationInText is where the author can change a node of the YAML that a text value holds.
// It is found only if a chart has put that text together.
func (o Object) LocationInText(text *yaml.Node, inner unit.Field) (_ finding.Location, found bool) {
	at := unit.FieldAt(o.Object, o.Steps(text))
	if len(at.Steps) == 0 || !o.Unit.IsBuilt(at.Span.Document.Source) {
		return finding.Location{}, false
	}
	whole := o.Unit.Locate(at)
	at.Inner = &inner
	location := o.Unit.Locate(at)
	return location, location.Span != whole.Span
}

// Locator leads from the settings that a build is handed back to the object. It places the
// last node along some steps whose origin is known. If there is none, it places whole.
func (o Object) Locator(whole *yaml.Node) func([]yamlnode.Step) finding.Location {
	return func(steps []yamlnode.Step) finding.Location {
		for _, step := range slices.Backward(steps) {
			if o.Origins[step.Node()] != nil || len(o.Steps(step.Node())) > 0 {
				return o.LocationOf(step.Node())
			}
		}
		return o.LocationOf(whole)
	}
}

// Subject names the object in a finding.
func (o Object) Subject() finding.Subject {
	return finding.Subject{Resource: o.Resource(), Ignores: o.Annotation(manifest.IgnoreAnnotation)}
}

// Fault makes a finding on one of the object's nodes, for the unit that the object names.
func (o Object) Fault(rule *finding.Rule, at *yaml.Node, format string, args ...any) finding.Finding {
	return o.Finding(rule, at, format, args...).In(o.LocationOf(at))
}

// Invalid is the Fault of something that the controller refuses.
func (o Object) Invalid(at *yaml.Node, format string, args ...any) finding.Finding {
	return o.Fault(finding.GitOpsInvalid, at, format, args...)
}

// Unchecked is the Fault of something that Slipway cannot follow.
func (o Object) Unchecked(at *yaml.Node, format string, args ...any) finding.Finding {
	return o.Fault(finding.Unchecked, at, format, args...)
}

// NotInSource is the Fault of a node that names something beyond the boundary.
func (o Object) NotInSource(at *yaml.Node, what string, refusal *files.OutsideError) finding.Finding {
	return o.Invalid(at, "%s", unit.NotInSource(what, refusal).Message())
}

// IsUnfilled reports whether some text of the object holds a variable or an encrypted value, so that it cannot be followed.
func (o Object) IsUnfilled(text string) bool {
	return placeholder.In(text, placeholder.Variable|placeholder.Encrypted)
}

// FirstTree is nil if no document has content. A tree without a root has the flaw that says why.
func FirstTree(source *yamltext.Source) *yamltext.Tree {
	for _, document := range source.Documents() {
		if tree := document.Parse(); tree.Root != nil || tree.IsBroken() {
			return tree
		}
	}
	return nil
}

// Components are those of a controller's kustomize options, less the absent ones if it is told to ignore them.
func Components(options *yaml.Node, from files.Files, folder string) *yaml.Node {
	ignoresMissing := yamlnode.IsTrue(yamlnode.Get(options, "ignoreMissingComponents"))
	components := slices.Clone(yamlnode.Items(yamlnode.Get(options, "components")))
	return yamlnode.NewList(slices.DeleteFunc(components, func(component *yaml.Node) bool {
		return ignoresMissing && !files.Exists(from, filepath.Join(folder, yamlnode.Text(component)))
	})...)
}

// EscapeForSet makes a text one value in the syntax of Helm's --set.
func EscapeForSet(text string) string {
	return strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(text)
}
