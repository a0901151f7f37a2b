package reads

import "slices"

// This file has the bounds that keep the analysis small. What exceeds one of them escapes, and counts as read.

// escape stops following some objects, which are then read whole. It returns the set to use in their place.
func (in *interpreter) escape(objects set) set {
	p := in.ownPending()
	if !objects.all(p.escaped.has) {
		p.escaped = p.escaped.with(objects)
		in.keepOrders(in.escaped[0], objects)
	}
	return in.escaped
}

// maxRefs bounds the refs in one set. After maxOverflows sets with more values than that, the analysis stops.
const (
	maxRefs      = 48
	maxOverflows = 30
)

// maxSources bounds how many mappings one mapping may be merged or copied from.
const maxSources = 24

// hasTooManySources reports whether some objects should escape because of maxSources.
// It is false if all of a chart's values would escape with them.
func (in *interpreter) hasTooManySources(objects set) bool {
	sources := in.sources(objects)
	return len(sources) > maxSources && !slices.ContainsFunc(sources, isHelmValues)
}

// bounded lets the refs of a set escape if they are too many, and returns the set to go on with.
func (in *interpreter) bounded(objects set) set {
	if len(objects) <= maxRefs || in.rootContext == nil {
		return objects
	}
	refs, others := objects.split((*object).isRef)
	if len(refs) <= maxRefs {
		return objects
	}
	if len(refs.where((*object).isValue)) > maxRefs {
		in.overflows++
	}
	if in.overflows > maxOverflows && !in.ignoresChanges {
		in.stop()
	}
	return others.with(in.escape(refs))
}

// maxChanges bounds how many changes to its values are followed for one chart. Each slows down all later lookups.
const maxChanges = 100

// admit records that objects are put into a mapping. It returns what to store, since beyond maxChanges they escape.
func (in *interpreter) admit(target *object, objects set) set {
	if !target.isRef() {
		return objects
	}
	if target == in.escaped[0] {
		in.escape(objects)
		return nil
	}
	if !target.isChanged {
		target.isChanged = true
		target.root.changed = append(target.root.changed, target)
		target.root.version++
	}
	if objects.all(target.admitted.has) {
		return objects
	}
	if in.rootContext != nil { // what Helm itself passes between charts does not count
		p := in.ownPending()
		if p.changes++; p.changes > maxChanges {
			return in.escape(objects)
		}
	}
	target.admitted = target.admitted.with(objects)
	return objects
}
