package reads

import (
	"text/template/parse"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
)

// object is an abstract value, which represents some of the things that a pipeline may return at run time.
type object struct {
	id   int
	kind objectKind
	// alone is the storage of the set that has only this object, which saves an allocation.
	alone [1]*object
	// version counts the times that it has grown.
	// observedAt is the index of its last entry in interpreter.observations.
	version, observedAt int
	// visit is the number of the last call of closure that reached it.
	visit int

	// literal is a constant's value. file is set instead for a constant that is the text of a chart's file.
	literal any
	file    *charts.File
	// parts are what a text or an encoding is made of.
	// For the root of a tree of refs, they are what it was decoded from.
	parts      set
	derivation derivation
	// isConversion says that a text is its one part as another type.
	isConversion bool
	// isCause marks a text that a template returns beside its constants, to carry the uses that chose among them.
	isCause bool
	// uses are the uses that went into a text. An encoding has one, which its parts get when it is read.
	uses []*Use
	// item is set for a text that is the key of a ref, and is that ref.
	item *object
	// orders has the marks of the calls of keys and values that determine its order.
	orders set

	*entries // set for a ref or a collection
	*refNode // set for a ref
}

type objectKind uint8

const (
	// A constant is a known string, number or bool.
	constant objectKind = iota
	// A text is any other scalar that a function returns, or a list of those.
	text
	// An encoding is YAML or JSON. Its parts do not count as read yet, since it may be decoded again.
	encoding
	// A collection is a mapping or a list that templates make, or Helm's root context.
	collection
	// A ref refers to a path in the release's values, or in other data of unknown shape.
	ref
)

// derivation says how a text is made from its parts. That decides which actions tpl may find in it.
type derivation uint8

const (
	// joined contains its parts unchanged.
	joined derivation = iota
	// chosen is one of its parts, most of which a real run may never choose.
	chosen
	// altered may have other actions than its parts, but has none if they have none.
	altered
	// revealed may have actions that its parts do not show, as after b64dec.
	revealed
	// hashed has no actions.
	hashed
	// measured is a number or a bool, which does not even depend on the order of its parts.
	measured
	// entryOrder only carries the order marks of a range that writes something other than the items of a list.
	entryOrder
)

func (o *object) isConstant() bool { return o.kind == constant }

func (o *object) isText() bool { return o.kind == text }

func (o *object) isEncoding() bool { return o.kind == encoding }

func (o *object) isCollection() bool { return o.kind == collection }

func (o *object) isRef() bool { return o.kind == ref }

// isValue reports whether the object is a ref into the release's values.
func (o *object) isValue() bool { return o.isRef() && o.value != nil }

// string returns the value of a constant string, or "" for any other object.
func (o *object) string() string {
	literal, _ := o.literal.(string)
	return literal
}

func (o *object) isString() bool {
	_, isString := o.literal.(string)
	return isString
}

// isMapping reports whether the object may be a mapping that templates can change.
func (o *object) isMapping() bool { return o.hasEntries() && !o.isList && !o.isFiles }

func (o *object) hasEntries() bool { return o.entries != nil }

func (in *interpreter) newObject(kind objectKind) *object {
	in.objects++
	o := &object{id: in.objects, kind: kind}
	o.alone[0] = o
	if kind == collection || kind == ref {
		o.entries = &entries{}
	}
	return o
}

func (in *interpreter) constant(literal any) set {
	if in.constants[literal] == nil {
		in.constants[literal] = in.newObject(constant)
		in.constants[literal].literal = literal
	}
	return in.constants[literal].set()
}

// allocation identifies where an object is made: an operand, and the operand that included its template.
// Within one rendered file, each allocation has only one object. That bounds their number, so loops end.
type allocation struct {
	caller, syntax parse.Node
	kind           objectKind
	derivation     derivation
}

func (in *interpreter) objectAt(syntax parse.Node, kind objectKind) *object {
	return in.madeAt(allocation{syntax: syntax, kind: kind})
}

func (in *interpreter) textAt(syntax parse.Node, how derivation, parts set) *object {
	o := in.madeAt(allocation{syntax: syntax, kind: text, derivation: how})
	in.grow(o, &o.parts, parts)
	return o
}

func (in *interpreter) madeAt(at allocation) *object {
	if in.frame != nil {
		at.caller = in.frame.syntax
	}
	o := in.made[at]
	if o == nil {
		o = in.newObject(at.kind)
		o.derivation = at.derivation
		in.made[at] = o
	}
	return o
}
