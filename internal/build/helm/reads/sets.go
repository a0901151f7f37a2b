package reads

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// set is an immutable set of objects, sorted by id. nil is the empty set.
type set []*object

func (o *object) set() set { return o.alone[:] }

func byID(a, b *object) int { return cmp.Compare(a.id, b.id) }

// setOf makes a set of a list, whose memory it reuses.
func setOf(objects []*object) set {
	slices.SortFunc(objects, byID)
	return slices.Compact(objects)
}

func (s set) has(o *object) bool {
	_, found := slices.BinarySearchFunc(s, o, byID)
	return found
}

func (s set) with(other set) set {
	switch {
	case len(s) == 0:
		return other
	case other.all(s.has):
		return s
	}
	both := make(set, 0, len(s)+len(other))
	for len(s) > 0 && len(other) > 0 {
		if s[0].id > other[0].id {
			s, other = other, s
		}
		if s[0] != other[0] {
			both = append(both, s[0])
		}
		s = s[1:]
	}
	return append(append(both, s...), other...)
}

func union(sets []set) (all set) {
	for _, s := range sets {
		all = all.with(s)
	}
	return all
}

func (s set) where(keep func(*object) bool) set {
	drop := func(o *object) bool { return !keep(o) }
	if !slices.ContainsFunc(s, drop) {
		return s
	}
	return slices.DeleteFunc(slices.Clone(s), drop)
}

func (s set) all(holds func(*object) bool) bool {
	return !slices.ContainsFunc(s, func(o *object) bool { return !holds(o) })
}

// split returns the objects for which a condition holds, and the rest.
func (s set) split(holds func(*object) bool) (matching, rest set) {
	return s.where(holds), s.where(func(o *object) bool { return !holds(o) })
}

func (s set) key() string {
	var key []byte
	for _, o := range s {
		key = binary.AppendUvarint(key, uint64(o.id))
	}
	return string(key)
}

// closure lists some objects and all that follow leads to from them, each once. follow must not call closure.
func (in *interpreter) closure(start set, follow func(o *object, add func(set))) []*object {
	in.visits++
	var found []*object
	add := func(objects set) {
		in.steps += len(objects)
		for _, o := range objects {
			if o.visit != in.visits {
				o.visit = in.visits
				found = append(found, o)
			}
		}
	}
	add(start)
	for i := 0; i < len(found); i++ {
		follow(found[i], add)
	}
	return found
}
