package reads

import (
	"slices"
	"strconv"
)

// This file models the functions for mappings and lists. Most are named after the function that they model.

func dict(in *interpreter, c *call) set {
	o := in.objectAt(c.syntax, collection)
	for i := 0; i < len(c.args); i += 2 {
		key := c.arg(i)
		in.useFor(c, key, AsKey)
		if len(key) == 0 || !key.all((*object).isString) { // dict prints a key that is not a string
			key = key.with(in.unknown)
		}
		in.putAt(o, key, c.arg(i+1))
	}
	return o.set()
}

func index(in *interpreter, c *call) set {
	found := c.arg(0)
	for _, key := range c.from(1) {
		in.reportPicked(found)
		found = in.index(found, key)
	}
	return found
}

func get(in *interpreter, c *call) set { return in.index(c.arg(0), c.arg(1)).with(in.constant("")) }

func dig(in *interpreter, c *call) set {
	found := c.arg(-1)
	fallback := c.arg(-2)
	in.useFor(c, found, AsMapping)
	for _, key := range c.args[:max(0, len(c.args)-2)] {
		in.useFor(c, key, AsKey)
		found = in.index(found, key)
	}
	in.useWith(c, found, Tested, fallback)
	return found.with(fallback)
}

func hasKey(in *interpreter, c *call) set {
	in.useFor(c, in.index(c.arg(0), c.arg(1)), Tested)
	return in.textFor(c, measured).set()
}

func setKey(in *interpreter, c *call) set {
	if in.ignoresChanges {
		return c.arg(0)
	}
	for _, o := range c.arg(0).where((*object).isMapping) {
		in.putAt(o, c.arg(1), c.arg(2))
	}
	return c.arg(0)
}

func pick(in *interpreter, c *call) set {
	o := in.objectAt(c.syntax, collection)
	for _, key := range union(c.from(1)) {
		in.putAt(o, key.set(), in.index(c.arg(0), key.set()))
	}
	return o.set()
}

func omit(in *interpreter, c *call) set {
	o := in.objectAt(c.syntax, collection)
	o.isPartial = true
	in.grow(o, &o.shared, c.arg(0))
	return o.set()
}

// merge models merge and mergeOverwrite. For a nil target, they return a new mapping.
func merge(in *interpreter, c *call) set {
	if in.ignoresChanges {
		return union(c.args)
	}
	targets := c.arg(0)
	if !slices.ContainsFunc(targets, (*object).hasEntries) {
		targets = in.objectAt(c.syntax, collection).set()
	}
	for _, sources := range c.from(1) {
		targets = in.merge(targets, sources)
	}
	return targets
}

func deepCopy(in *interpreter, c *call) set {
	return in.copyOf(c, c.arg(0)).with(c.arg(0).where(func(o *object) bool { return !o.hasEntries() }))
}

// copyOf models a deep copy. Only its top is a new object, and what is below is shared with the originals.
// That is safe, since it can only make more values count as read.
func (in *interpreter) copyOf(c *call, originals set) set {
	if in.hasTooManySources(originals) {
		return in.escape(originals)
	}
	o := in.objectAt(c.syntax, collection)
	in.grow(o, &o.copied, originals)
	return o.set()
}

// listOf returns a list that contains some items, and the items of other lists.
func (in *interpreter) listOf(c *call, lists, items set) *object {
	o := in.objectAt(c.syntax, collection)
	o.isList = true
	in.grow(o, &o.shared, lists)
	in.put(o, AnyKey, items)
	return o
}

func pluck(in *interpreter, c *call) set {
	return in.listOf(c, nil, in.index(union(c.from(1)), c.arg(0))).set()
}

func keys(in *interpreter, c *call) set {
	return in.unsorted(c, in.listOf(c, nil, in.keysOf(union(c.args))))
}

func values(in *interpreter, c *call) set {
	return in.unsorted(c, in.listOf(c, nil, in.lookUp(c.arg(0), AnyKey)))
}

func tuple(in *interpreter, c *call) set {
	return in.fillTuple(in.objectAt(c.syntax, collection), c.args)
}

func (in *interpreter) fillTuple(o *object, items []set) set {
	o.isList = true
	o.isTuple = true
	for i, item := range items {
		in.put(o, strconv.Itoa(i), item)
	}
	return o.set()
}

func first(in *interpreter, c *call) set {
	in.reportPicked(c.arg(0))
	return in.index(c.arg(0), in.constant(0))
}

func last(in *interpreter, c *call) (found set) {
	in.reportPicked(c.arg(0))
	for _, list := range c.arg(0) {
		number := 0
		if list.hasEntries() {
			number = len(list.fields) - 1
		}
		found = found.with(in.index(list.set(), in.constant(number)))
	}
	return found
}

func appended(in *interpreter, c *call) set { return in.listOf(c, c.arg(0), c.arg(1)).set() }

func concatenated(in *interpreter, c *call) set { return in.listOf(c, union(c.args), nil).set() }

// sublist models a function that returns some items of a list. kind is how it uses the items to choose them.
func sublist(kind Kind) resultFunc {
	return func(in *interpreter, c *call) set {
		in.useFor(c, in.lookUp(c.arg(0), AnyKey), kind)
		return in.listOf(c, c.arg(0), nil).set()
	}
}

// chunks models chunk. The result contains itself, so that one object models both the list and its chunks.
func chunks(in *interpreter, c *call) set {
	return in.listOf(c, c.arg(1), in.objectAt(c.syntax, collection).set()).set()
}

// sorted models sortAlpha, which treats a value that is not a list as the only item.
func sorted(in *interpreter, c *call) set {
	items := in.lookUp(c.arg(0), AnyKey)
	_, others := c.arg(0).split(func(o *object) bool { return o.isText() || o.isCollection() && o.isList })
	in.useFor(c, items.with(others), Compared)
	return in.listOf(c, nil, items.with(in.textAt(c.syntax, joined, others).set())).set()
}
