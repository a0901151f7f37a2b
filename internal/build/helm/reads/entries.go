package reads

import (
	"slices"
	"strconv"
)

// entries are what templates have put into a mapping or a list.
type entries struct {
	// fields has one field named AnyKey for all keys that are not constants. Those keys themselves are in keys.
	fields []field
	keys   set
	// shared are objects whose entries it has too, as after a merge. copied are objects that it is a deep copy of.
	shared, copied set
	// lookedUp lists the keys that have been looked up in a copy.
	lookedUp []string

	// isList says that it is not a mapping. isTuple says that the list's fields are its items, keyed by their indexes.
	isList, isTuple bool
	// isPartial says that it lacks some of the shared entries.
	isPartial bool
	// isRoot marks Helm's root context, and isFiles its .Files.
	isRoot, isFiles bool
}

type field struct {
	key     string
	objects set
}

func (in *interpreter) put(o *object, key string, objects set) {
	objects = in.admit(o, objects)
	i := slices.IndexFunc(o.fields, func(f field) bool { return f.key == key })
	if i < 0 {
		i = len(o.fields)
		o.fields = append(o.fields, field{key: key})
		o.version++
	}
	in.steps += i / 8
	in.grow(o, &o.fields[i].objects, objects)
}

// putAt is put for a key that is itself a set of objects.
func (in *interpreter) putAt(o *object, key, objects set) {
	for _, name := range namesOf(key) {
		in.put(o, name, objects)
		if name == AnyKey {
			in.grow(o, &o.keys, in.admit(o, key))
		}
	}
}

// namesOf returns the strings that a key may be. If one of them is not a constant, it returns only AnyKey.
func namesOf(key set) (names []string) {
	for _, o := range key {
		name, isString := o.literal.(string)
		if isString {
			names = append(names, name)
		} else if !o.hasEntries() || !o.isList { // a list is no key
			return []string{AnyKey}
		}
	}
	return names
}

// sources lists some objects, and all that they share entries with through merges and copies.
func (in *interpreter) sources(objects set) []*object {
	isPlain := func(holder *object) bool { return holder.shared == nil && holder.copied == nil }
	if objects.all(func(o *object) bool { return in.holders(o).all(isPlain) }) {
		return objects
	}
	return in.closure(objects, func(o *object, add func(set)) {
		for _, holder := range in.holders(o) {
			add(holder.shared)
			add(holder.copied)
		}
	})
}

// lookUp returns what some objects may contain at a key, which may be AnyKey.
func (in *interpreter) lookUp(objects set, key string) set {
	if len(objects) == 1 && objects[0].isRef() && len(in.holders(objects[0])) == 0 { // the common case
		return in.child(objects[0], key).set()
	}
	var found []*object
	for _, o := range in.sources(objects) {
		if !in.step() {
			break
		}
		switch o.kind {
		case constant:
			if key == AnyKey && !o.isString() { // a range over a number, or over the bytes of a file
				found = append(found, in.unknown...)
			}
		case text, encoding:
			in.readEncodings(o.set())
			found = append(found, o)
		case ref:
			found = append(found, in.child(o, key))
		case collection:
			if o.copied != nil && !slices.Contains(o.lookedUp, key) {
				o.lookedUp = append(o.lookedUp, key)
			}
		}
		for _, holder := range in.holders(o) {
			if key == AnyKey {
				in.readKeys(holder)
			}
			for _, f := range holder.fields {
				if keysMatch(f.key, key) {
					found = append(found, f.objects...)
				}
			}
		}
	}
	in.steps += len(found)
	return in.bounded(setOf(found))
}

// maxChoices bounds how many combinations of objects and keys, or of arguments, are followed one by one.
const maxChoices = 256

// index is lookUp for a key or an index that is itself a set of objects.
func (in *interpreter) index(objects, key set) (found set) {
	names := namesOf(key)
	if len(key) == 1 && objects.all(func(o *object) bool { return o.hasEntries() && o.isTuple }) {
		if number, isNumber := key[0].literal.(int); isNumber {
			names = []string{strconv.Itoa(number)}
		}
	}
	if len(objects) > 1 && len(names) > 1 && len(objects)*len(names) > maxChoices {
		names = []string{AnyKey}
	}
	for _, name := range names {
		found = found.with(in.lookUp(objects, name))
	}
	return in.bounded(found)
}

// keysOf returns the keys of mappings, or the indexes of lists.
func (in *interpreter) keysOf(objects set) (keys set) {
	for _, o := range in.sources(objects) {
		switch {
		case o.isRef():
			keys = keys.with(in.keyOf(in.child(o, AnyKey)))
		case o.isText():
			keys = keys.with(o.set())
		case !o.isCollection() || o.isList:
			keys = keys.with(in.unknown)
			continue
		}
		for _, holder := range in.holders(o) {
			in.readKeys(holder)
			keys = keys.with(holder.keys)
			for _, f := range holder.fields {
				keys = keys.with(in.constant(f.key))
			}
		}
	}
	return keys
}

// readKeys marks as read each mapping or list that a dict was given as a key, since dict prints such a key.
func (in *interpreter) readKeys(o *object) {
	for _, within := range in.within(o.keys.where((*object).hasEntries)) {
		if within.isRef() {
			in.readWhole(within)
		}
		in.readEncodings(within.set())
	}
}

// keyOf returns the text object for the key of an item, as in {{ range $key, $item := ... }}.
func (in *interpreter) keyOf(item *object) set {
	if in.keys[item] == nil {
		key := in.newObject(text)
		key.item = item
		in.keys[item] = key
	}
	return in.keys[item].set()
}

// addContents calls add with the direct contents of a mapping or a list, and with all that was set below a ref.
func (in *interpreter) addContents(o *object, add func(set)) {
	holders := in.holders(o)
	if o.isRef() {
		in.steps += len(o.root.changed) / 4
		for _, other := range o.root.changed {
			if len(other.path) > len(o.path) && mayStartWith(other.path, o.path) {
				in.observe(other)
				holders = append(slices.Clip(holders), other)
			}
		}
	}
	for _, holder := range holders {
		add(holder.shared)
		add(holder.copied)
		add(holder.keys)
		for _, f := range holder.fields {
			add(f.objects)
		}
	}
}

// within lists some objects and all that they contain, at any depth.
func (in *interpreter) within(objects set) []*object {
	if !slices.ContainsFunc(objects, (*object).hasEntries) {
		return objects
	}
	return in.closure(objects, in.addContents)
}
