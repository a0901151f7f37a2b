package index

import (
	"cmp"
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/openapi"
)

// Header is what an object's text says of its identity.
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

// Entry is one object of an index. It holds no tree, and is small, since a run may have 100,000.
type Entry struct {
	Header
	Document *Document
	facts    []Fact
	Scope    openapi.Scope
	// Item is its place among the document's objects.
	Item int
	// IsMemoised says that the memo knows its text, which then means the same in any file.
	IsMemoised bool
	presence   Presence
}

// Presence says what a run has made of an object.
type Presence int8

const (
	// Absent is for an object that never reaches the server, or whose turn has not come.
	Absent Presence = iota
	// Present is for one that others may refer to, but that was not checked in full.
	Present
	// Checked is for one that every family has seen.
	Checked
)

// Fact is something that a family keeps of an object, under a type of its own.
// It must not be changed, and holds no tree and nothing of the object's file or unit.
type Fact any

// Record notes what has become of the object.
func (e *Entry) Record(presence Presence, facts []Fact) { e.presence, e.facts = presence, facts }

// Facts gives an object's facts of one type.
func Facts[T Fact](e *Entry) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, fact := range e.facts {
			if typed, ok := fact.(T); ok && !yield(typed) {
				return
			}
		}
	}
}

// FactOf gives the first of them, or else the zero value.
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

// Object parses the object's document, and keeps the tree.
func (e *Entry) Object() *manifest.Object {
	return e.Document.batch.Keep(e.Document.position).Objects[e.Item]
}

// Unit is what the object is applied with.
func (e *Entry) Unit() *unit.Unit { return e.Document.Unit }

// File is the name of the object's source.
func (e *Entry) File() string { return e.Document.Source.Name }

// IsBuilt reports whether a builder made the object, so that its file's folder means nothing.
func (e *Entry) IsBuilt() bool { return e.Unit().IsBuilt(e.Document.Source) }

// IsPlain reports whether the object is in a file of the input that no tool or controller builds.
func (e *Entry) IsPlain() bool { return !e.IsExisting() && e.Unit().IsPlain() }

// IsEdited reports whether rendering may have changed the object. Its Text then does not tell it from others.
func (e *Entry) IsEdited() bool { return e.Document.batch.IsEdited() }

// IsExisting reports whether the object is in the cluster already, and no part of the input.
func (e *Entry) IsExisting() bool { return e.Document.existing }

// IsSent reports whether the object reaches the server. It seldom needs the tree.
func (e *Entry) IsSent(object func() *manifest.Object) bool {
	return !e.IsLocal && len(e.Unit().Dropped) == 0 || e.Unit().Sends(object())
}

// IsSkipped reports whether the object's controller is told to leave it to others. It seldom needs the tree.
func (e *Entry) IsSkipped(object func() *manifest.Object) bool {
	return slices.ContainsFunc(e.Unit().Skipped, func(isSkipped func(*manifest.Object) bool) bool { return isSkipped(object()) })
}

// Unfinished reports whether the object lies beneath a build that failed, which might have added to it,
// or may be a patch. What it lacks is then no fault.
func (e *Entry) Unfinished() bool { return e.Unit().Missing == unit.TheBuild || e.Unit().Undeployed }

// KnownNamespace is the one that the object, its unit or the user names. It is empty if none does.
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

// StoredNamespace is where the server would store the object. It is empty only for a cluster-scoped one.
func (e *Entry) StoredNamespace() string {
	if e.Scope == openapi.ClusterScoped {
		return ""
	}
	return cmp.Or(e.KnownNamespace(), "default")
}

// FullName tells the objects of a cluster apart.
type FullName struct{ group, kind, namespace, name string }

// FullName is the same for an object and for one that replaces it.
func (e *Entry) FullName() FullName { return FullName{e.Group, e.Kind, e.StoredNamespace(), e.Name} }

// Text tells an object's text from any other.
type Text struct {
	document memo.Digest
	item     int
}

// Text is zero for a nil Entry. That of an object which rendering has changed equals none that it has not.
func (e *Entry) Text() Text {
	if e == nil {
		return Text{}
	}
	return Text{e.Document.digest, e.Item}
}

// Names lists those of some objects.
func Names(entries []*Entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}
