package gitops

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Object is a Kubernetes object together with the built unit that contains it.
type Object struct {
	*manifest.Object
	Unit *unit.Unit
	// Origins locates the nodes that were made or read for the object, and are not part of its document.
	// It may be nil.
	Origins map[*yaml.Node]Locator
}

// Locator returns the location at which the author of a node can change it.
type Locator func(*yaml.Node) finding.Location

// Exists is false for the zero Object, which Cluster.Find returns if it finds nothing.
func (o Object) Exists() bool { return o.Object != nil }

// Spec returns the node at a path of keys below the object's spec, or nil.
func (o Object) Spec(keys ...string) *yaml.Node { return yamlnode.Get(o.Get("spec"), keys...) }

// Namespace returns the object's namespace, or else its unit's. It is empty if neither is known.
func (o Object) Namespace() string { return cmp.Or(o.Object.Namespace(), o.Unit.Namespace) }

// String names the object in a message.
func (o Object) String() string {
	return finding.Resource{Kind: o.Kind, Namespace: o.Namespace(), Name: o.Name()}.String()
}

// LocationOf returns the location at which the author of a node can change it.
// For a node of unknown origin, it returns the location of the object.
func (o Object) LocationOf(n *yaml.Node) finding.Location {
	if locate := o.Origins[n]; locate != nil {
		return locate(n)
	}
	return o.Unit.Locate(unit.FieldAt(o.Object, o.Steps(n)))
}

// LocationInText locates a field of the YAML that is embedded in a string of the object, such as a ConfigMap's value.
// It succeeds only if a chart has put that string together.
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

// Locator returns a function that locates a field of the settings that the object passes to a builder. That function
// locates the deepest node along the steps whose origin is known. If there is none, it locates the fallback.
func (o Object) Locator(fallback *yaml.Node) func([]yamlnode.Step) finding.Location {
	return func(steps []yamlnode.Step) finding.Location {
		for _, step := range slices.Backward(steps) {
			if o.Origins[step.Node()] != nil || len(o.Steps(step.Node())) > 0 {
				return o.LocationOf(step.Node())
			}
		}
		return o.LocationOf(fallback)
	}
}

// Subject names the object in a finding.
func (o Object) Subject() finding.Subject {
	return finding.Subject{Resource: o.Resource(), Ignores: o.Annotation(manifest.IgnoreAnnotation)}
}

// FindingAt makes a finding on one of the object's nodes. It is reported with the unit that the object deploys.
func (o Object) FindingAt(rule *finding.Rule, at *yaml.Node, format string, args ...any) finding.Finding {
	return o.Finding(rule, at, format, args...).In(o.LocationOf(at))
}

// Invalid makes a finding on something that the controller rejects.
func (o Object) Invalid(at *yaml.Node, format string, args ...any) finding.Finding {
	return o.FindingAt(finding.GitOpsInvalid, at, format, args...)
}

// Unchecked makes a finding on something that Slipway cannot follow.
func (o Object) Unchecked(at *yaml.Node, format string, args ...any) finding.Finding {
	return o.FindingAt(finding.Unchecked, at, format, args...)
}

// NotInSource makes a finding on a node that names a path outside the files that the run may read.
func (o Object) NotInSource(at *yaml.Node, what string, refusal *files.OutsideError) finding.Finding {
	return o.Invalid(at, "%s", unit.NotInSource(what, refusal).Message())
}

// HasPlaceholder reports whether a text contains a variable or an encrypted value, so that it cannot be followed.
func (o Object) HasPlaceholder(text string) bool {
	return placeholder.In(text, placeholder.Variable|placeholder.Encrypted)
}

// LocationOfKey returns where the key of one of the object's own nodes is written.
func (o Object) LocationOfKey(n *yaml.Node) finding.Location { return o.Unit.LocateKey(o.Object, n) }
