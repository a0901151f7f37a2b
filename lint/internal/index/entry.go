package index

import (
	"cmp"
	"iter"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/openapi"
)

// Header is an object's identity, as written in its text.
type Header struct {
	*Type
	Namespace, Name, GenerateName string
	IsLocal                       bool
	// Definition is nil unless the object is a CRD or a ConstraintTemplate.
	Definition *Definition
}

// Type is shared by the objects of one apiVersion and kind.
type Type struct {
	schema.GroupVersionKind
	APIVersion string
}

// Entry is one object of an index. It retains no YAML tree and is small, since a run may have 100,000 of them.
type Entry struct {
	Header
	Document *Document
	facts    []Fact
	Scope    openapi.Scope
	// Item is the object's index among the objects of its document.
	Item int
	// IsMemoised means that the memo has the object's text, which then means the same in any file.
	IsMemoised bool
	presence   Presence
}

// Presence says how far a run has processed an object.
type Presence int8

const (
	// Absent is for an object that never reaches the server, or that has not been processed yet.
	Absent Presence = iota
	// Present is for an object that others may refer to, but that was not checked in full.
	Present
	// Checked is for an object that every family has seen.
	Checked
)

// Fact is a value that a family keeps about an object. Families find their facts again by their Go types.
// A fact must not be changed, and must not retain a YAML tree or depend on the object's file or unit.
type Fact any

// Record stores the outcome of processing the object.
func (e *Entry) Record(presence Presence, facts []Fact) {
	e.presence = presence
	e.facts = facts
}

// Facts iterates over an object's facts of type T.
func Facts[T Fact](e *Entry) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, fact := range e.facts {
			if match, ok := fact.(T); ok && !yield(match) {
				return
			}
		}
	}
}

// FactOf returns an object's first fact of type T, or the zero value if it has none.
func FactOf[T Fact](e *Entry) (first T) {
	for first = range Facts[T](e) {
		break
	}
	return first
}

// IsChecked reports whether every family has seen the object.
func (e *Entry) IsChecked() bool { return e.presence == Checked }

// IsFinal reports whether the object was checked in the form in which it is applied.
func (e *Entry) IsFinal() bool { return e.IsChecked() && !e.Unfinished() }

// Object returns the parsed object. The document's tree then stays in memory.
func (e *Entry) Object() *manifest.Object {
	return e.Document.batch.Keep(e.Document.position).Objects[e.Item]
}

// Unit returns the unit that the object is applied with.
func (e *Entry) Unit() *unit.Unit { return e.Document.Unit }

// File returns the name of the object's source.
func (e *Entry) File() string { return e.Document.Source.Name }

// IsBuilt reports whether a builder produced the object, in which case the folder of its file means nothing.
func (e *Entry) IsBuilt() bool { return e.Unit().IsBuilt(e.Document.Source) }

// IsPlain reports whether the object is in a file of the input that no tool or controller builds.
func (e *Entry) IsPlain() bool { return !e.IsExisting() && e.Unit().IsPlain() }

// IsEdited reports whether rendering may have changed the object, in which case its text does not identify it.
func (e *Entry) IsEdited() bool { return e.Document.batch.IsEdited() }

// IsExisting reports whether the object is in the cluster already, and no part of the input.
func (e *Entry) IsExisting() bool { return e.Document.existing }

// IsSent reports whether the object reaches the server. It calls object only if the header is not enough.
func (e *Entry) IsSent(object func() *manifest.Object) bool {
	return !e.IsLocal && len(e.Unit().Dropped) == 0 || e.Unit().Sends(object())
}

// IsSkipped reports whether the object's controller is told not to apply it. It calls object only if it has to.
func (e *Entry) IsSkipped(object func() *manifest.Object) bool {
	for _, isSkipped := range e.Unit().Skipped {
		if isSkipped(object()) {
			return true
		}
	}
	return false
}

// Unfinished reports whether the object may not be in its final form: it may be a patch, or it is the input of a
// failed build that might have added to it. A missing field is then not a fault.
func (e *Entry) Unfinished() bool { return e.Unit().Missing == unit.TheBuild || e.Unit().Undeployed }

// KnownNamespace returns the namespace that the object, its unit or the user names. It is empty if none does.
func (e *Entry) KnownNamespace() string {
	return cmp.Or(e.Namespace, e.Unit().Namespace, e.Document.index.reader.DefaultNamespace)
}

// ScopedNamespace is KnownNamespace, but empty for a cluster-scoped object.
func (e *Entry) ScopedNamespace() string {
	if e.Scope == openapi.ClusterScoped {
		return ""
	}
	return e.KnownNamespace()
}

// StoredNamespace returns the namespace in which the server would store the object, or "" if it is cluster-scoped.
func (e *Entry) StoredNamespace() string {
	if e.Scope == openapi.ClusterScoped {
		return ""
	}
	return cmp.Or(e.KnownNamespace(), "default")
}

// FullName identifies an object within a cluster.
type FullName struct{ group, kind, namespace, name string }

// FullName returns the same value for an object and for one that replaces it.
func (e *Entry) FullName() FullName { return FullName{e.Group, e.Kind, e.StoredNamespace(), e.Name} }

// TextKey is a comparable key that identifies an object's text.
type TextKey struct {
	document memo.Digest
	item     int
}

// TextKey returns the key of the object's text, or the zero key for a nil Entry.
// The key of an object that rendering has changed never equals the key of an unchanged one.
func (e *Entry) TextKey() TextKey {
	if e == nil {
		return TextKey{}
	}
	return TextKey{e.Document.digest, e.Item}
}

// Names returns the names of some objects.
func Names(entries []*Entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}
