package reads

import (
	"cmp"
	"slices"
)

// refNode has the fields that only a ref has. Refs form trees, which grow as templates name their keys.
type refNode struct {
	root *object
	path []string
	// value is nil outside the release's values.
	value    *Value
	children map[string]*object
	// wildcard is a second ref at the same path that also represents everything below it. Its wildcardOf leads back.
	wildcard, wildcardOf *object
	// isWhole says that everything below it is read. dots has the dots with which tpl has executed its texts.
	isWhole bool
	dots    set
	// isChart says that it is all the values of a chart, which have methods such as AsMap.
	isChart bool

	// isChanged says that set or merge has put entries into it. admitted has the objects in those entries.
	isChanged bool
	admitted  set
	// changed is kept on the root of a tree, and lists the tree's changed refs.
	changed []*object
	// aliases are the changed refs that may be this one. compared says how much of root.changed was searched for them.
	aliases  set
	compared int
}

// A path is followed up to maxDepth keys. It may have one key maxRepeats times, and AnyKey maxAnyKeys times.
const (
	maxDepth   = 24
	maxRepeats = 2
	maxAnyKeys = 5
)

// isEndless reports whether a path with one more key looks like one that a cycle would make longer and longer.
func isEndless(path []string, key string) bool {
	repeats := 0
	for _, earlier := range path {
		if earlier == key {
			repeats++
		}
	}
	return len(path) == maxDepth || repeats == maxAnyKeys || repeats == maxRepeats && key != AnyKey
}

func (in *interpreter) newRef(node refNode) *object {
	o := in.newObject(ref)
	o.refNode = &node
	if o.root == nil {
		o.root = o
	}
	return o
}

// child returns the ref for a key of a ref, and makes it on first use. Where paths may not grow, it returns a wildcard.
func (in *interpreter) child(o *object, key string) *object {
	if known := o.children[key]; known != nil {
		return known
	}
	isClosed := in.isResolving && (o.isWhole || o.value == nil)
	if o.wildcardOf != nil || in.widening > 0 || isClosed || isEndless(o.path, key) {
		return in.allBelow(o)
	}
	below := refNode{root: o.root, path: append(slices.Clip(o.path), key)}
	if o.value != nil {
		below.value = o.value.add(below.path)
	}
	if o.children == nil {
		o.children = map[string]*object{}
	}
	in.steps += objectSteps
	o.children[key] = in.newRef(below)
	return o.children[key]
}

// allBelow marks a ref as read whole, and returns its wildcard.
func (in *interpreter) allBelow(o *object) *object {
	if o.wildcard == nil {
		o.wildcard = in.newRef(refNode{root: o.root, path: o.path, value: o.value, wildcardOf: o})
		o.wildcard.wildcard = o.wildcard
	}
	in.readWhole(o)
	return o.wildcard
}

// exact returns the ref that a wildcard was made for. It returns any other ref as it is.
func (o *object) exact() *object { return cmp.Or(o.wildcardOf, o) }

func (in *interpreter) readWhole(o *object) {
	if o = o.exact(); !o.isWhole {
		o.isWhole = true
		in.wholeReads++
		if o.value != nil {
			o.value.Whole = true
		}
	}
}

func keysMatch(a, b string) bool { return a == b || a == AnyKey || b == AnyKey }

// mayStartWith reports whether a path has a prefix. AnyKey in either of them matches any key.
func mayStartWith(path, start []string) bool {
	return len(path) >= len(start) && slices.EqualFunc(path[:len(start)], start, keysMatch)
}

// covers reports whether a ref may represent another of the same tree.
func (node *refNode) covers(other *refNode) bool {
	return (node.wildcardOf != nil || len(node.path) == len(other.path)) && mayStartWith(other.path, node.path)
}

// holders returns the objects whose entries o may have. For example, what is set on hosts.* is also on hosts.web.
func (in *interpreter) holders(o *object) set {
	switch o.kind {
	case collection:
		in.observe(o)
		return o.set()
	case ref:
		in.observe(o.root)
		for _, other := range o.root.changed[o.compared:] {
			in.steps++
			if o.covers(other.refNode) || other.covers(o.refNode) {
				o.aliases = o.aliases.with(other.set())
			}
		}
		o.compared = len(o.root.changed)
		for _, alias := range o.aliases {
			in.observe(alias)
		}
		return o.aliases
	}
	return nil
}
