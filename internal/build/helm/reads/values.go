package reads

import (
	"maps"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// AnyKey is the element of a path that matches any key of a mapping, or any item of a list.
const AnyKey = templates.AnyKey

// PathKey joins a path of values into a string, for use as the key of a map.
func PathKey(path []string) string { return strings.Join(path, "\x00") }

// Value is a path that templates name, with all that they do to it.
type Value struct {
	// Path starts at the release's values, so the path of a subchart's value starts with the subchart's name.
	Path []string
	// Keys has the keys that templates name below it, even if it is read whole.
	Keys map[string]*Value
	// Any is for the items of a range, and for a key that is worked out from other values. It may be nil.
	Any *Value
	// Whole says that all below it is read too.
	Whole bool
	// IsCondition says that it is a condition or a tag of a dependency, which Helm itself reads.
	IsCondition bool
	// Uses is empty for a value that only leads to others.
	Uses []Use

	// isKeyTemplated says that tpl may get the key that leads to it.
	isKeyTemplated bool
	// hasUnusualTpl says that tpl may get its texts altered, or with a dot whose Release or Chart is not Helm's.
	hasUnusualTpl bool
}

// Use is one thing that an action does with a value.
type Use struct {
	Kind  Kind
	Value *Value
	// Node is the action, or the head of an if, a with or a range. Its file has no path if it is a text for tpl.
	Node *templates.Node
	// Via is the node of a rendered file that includes Node's template, or else Node itself.
	// If several nodes include a template with the same dot, only the first may be recorded.
	Via *templates.Node
	// Function is the function that is given the value. It is empty if the action uses the value directly.
	Function string
	// Literal is a string, a bool, an int or a float64. Only some kinds have one.
	Literal any
}

// Kind says how a value is used.
type Kind int

// The kinds.
const (
	// Tested means that if, with, and, or, not, empty, default, coalesce, ternary, hasKey or dig tests the value.
	// The Literal is the fallback of a default.
	Tested Kind = iota
	// Compared means that eq, ne, has, lt, gt, contains or the like compares it, with the Literal if there is one.
	Compared
	// TypeTested means that it is given to kindOf or typeOf, or to kindIs or typeIs with the type in the Literal.
	TypeTested
	// Counted means that it is given to len.
	Counted
	// Ranged means that a range iterates over it. RangedWithKey is for a range that has a variable for the key.
	Ranged
	RangedWithKey
	// AsList and AsMapping mean that it is given to a function that takes only that type, such as concat or merge.
	AsList
	AsMapping
	// AsKey means that it is all or a part of a key, of a template's name or of a file's name.
	AsKey
	// Printed means that an action writes it, or that a function such as quote or printf puts it into a text.
	Printed
	// Encoded means that it is converted to YAML or JSON.
	Encoded
	// Templated means that it is all or a part of a text for tpl.
	Templated
	// Required means that it is given to required.
	Required
	// Passed means that it is given to any other function, or to something that is not followed.
	Passed
)

// Reach says how much of a value can have an effect.
type Reach int

// The reaches, from the least.
const (
	// Unread has no effect at all.
	Unread Reach = iota
	// Present is never read, but adds an entry to a mapping or a list that is tested or counted.
	// So changing it has no effect, but removing it may have one.
	Present
	// Read may have an effect. That says nothing of the keys below it.
	Read
)

// Reach returns the reach of the value at a path below v. In the path, an item of a list is its index.
func (v *Value) Reach(path []string) Reach {
	if v.Whole || len(path) == 0 {
		return Read
	}
	reach := Unread
	if len(path) == 1 && (v.Has(Tested) || v.Has(Counted)) {
		reach = Present
	}
	for _, below := range v.below(path[0]) {
		reach = max(reach, below.Reach(path[1:]))
	}
	return reach
}

// At returns the values that match a path below v, by named keys or through Any. Those with named keys come first.
func (v *Value) At(path []string) (found []*Value) {
	if len(path) == 0 {
		return []*Value{v}
	}
	for _, below := range v.below(path[0]) {
		found = append(found, below.At(path[1:])...)
	}
	return found
}

func (v *Value) below(key string) (found []*Value) {
	if named := v.Keys[key]; named != nil {
		found = append(found, named)
	}
	if v.Any != nil {
		found = append(found, v.Any)
	}
	return found
}

// Has reports whether the value has a use of some kind.
func (v *Value) Has(kind Kind) bool {
	return slices.ContainsFunc(v.Uses, func(use Use) bool { return use.Kind == kind })
}

// IsRanged reports whether a range goes over the value, with or without a variable for the key.
func (v *Value) IsRanged() bool { return v.Has(Ranged) || v.Has(RangedWithKey) }

// All lists v and all below it, each before its keys, which are sorted. Any comes last.
func (v *Value) All() []*Value {
	all := []*Value{v}
	for _, key := range slices.Sorted(maps.Keys(v.Keys)) {
		all = append(all, v.Keys[key].All()...)
	}
	if v.Any != nil {
		all = append(all, v.Any.All()...)
	}
	return all
}

// add makes the value at a path that is one key longer than v's.
func (v *Value) add(path []string) *Value {
	below := &Value{Path: path}
	key := path[len(path)-1]
	switch {
	case key == AnyKey:
		v.Any = below
	case v.Keys == nil:
		v.Keys = map[string]*Value{key: below}
	default:
		v.Keys[key] = below
	}
	return below
}
