package yamlnode

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// NewString makes a string scalar.
func NewString(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: StringTag, Value: value}
}

// NewInt makes an integer scalar.
func NewInt(value int64) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: IntTag, Value: strconv.FormatInt(value, 10)}
}

// NewMapping makes an empty mapping.
func NewMapping() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode} }

// NewList makes a sequence.
func NewList(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

// Put appends a key, which the mapping must not have yet, and returns the mapping. A nil value adds nothing.
func Put(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	if value != nil {
		mapping.Content = append(mapping.Content, NewString(key), value)
	}
	return mapping
}

// MappingOf makes a mapping of one key, or an empty one if the value is absent.
func MappingOf(key string, value *yaml.Node) *yaml.Node {
	return Put(NewMapping(), key, value)
}

// Set assigns a value to key. A new key goes last.
func Set(mapping *yaml.Node, key string, value *yaml.Node) {
	if existing := Get(mapping, key); existing != nil {
		Assign(existing, value)
		return
	}
	mapping.Content = append(mapping.Content, NewString(key), value)
}

// SetAfter assigns a string to key. A new key goes after the key previous, or last if that is absent.
func SetAfter(mapping *yaml.Node, previous, key, value string) {
	if i := IndexOf(mapping, previous); i >= 0 && IndexOf(mapping, key) < 0 {
		mapping.Content = slices.Insert(mapping.Content, i+2, NewString(key), NewString(value))
		return
	}
	Set(mapping, key, NewString(value))
}

// SetText turns n into a string with the given value.
func SetText(n *yaml.Node, value string) { Assign(n, NewString(value)) }

// Delete removes key, and reports whether it was there.
func Delete(mapping *yaml.Node, key string) bool {
	i := IndexOf(mapping, key)
	if i >= 0 {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
	return i >= 0
}

// Assign makes target equal to value. It keeps as many of target's nodes as it can,
// so that their text and positions stay. Target may end up sharing nodes with value.
func Assign(target, value *yaml.Node) {
	switch {
	case Equal(target, value):
	case IsMapping(target) && IsMapping(value):
		wanted := Lookup(value)
		for _, key := range Keys(target) {
			if wanted(key) == nil {
				Delete(target, key)
			}
		}
		for key, child := range Entries(value) {
			Set(target, key, child)
		}
	case IsList(target) && IsList(value):
		target.Content = assignItems(target.Content, value.Content)
	default:
		line, column := target.Line, target.Column
		*target = *value
		target.Line, target.Column = line, column
	}
}

// assignItems returns the items that a list has after Assign. It reuses an old item that equals the wanted one.
// Otherwise it changes the next old item into the wanted one, unless a later wanted item equals it.
func assignItems(old, wanted []*yaml.Node) []*yaml.Node {
	items := slices.Clone(wanted)
	for i, item := range wanted {
		if len(old) == 0 {
			break
		}
		equalTo := func(n *yaml.Node) func(*yaml.Node) bool {
			return func(other *yaml.Node) bool { return Equal(n, other) }
		}
		if j := slices.IndexFunc(old, equalTo(item)); j >= 0 {
			items[i] = old[j]
			old = old[j+1:]
		} else if !slices.ContainsFunc(wanted[i+1:], equalTo(old[0])) {
			Assign(old[0], item)
			items[i] = old[0]
			old = old[1:]
		}
	}
	return items
}
