// Package yamlnode reads, edits and decodes trees of YAML nodes. It knows nothing of the text that they came from.
//
// Its functions accept nil for an absent node, so that lookups can be chained.
package yamlnode

import (
	"iter"

	"go.yaml.in/yaml/v3"
)

// Get follows keys through nested mappings. It returns nil if one of them is absent.
func Get(n *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		i := IndexOf(n, key)
		if i < 0 {
			return nil
		}
		n = n.Content[i+1]
	}
	return n
}

// TextAt returns the text of the scalar that keys lead to.
func TextAt(n *yaml.Node, keys ...string) string { return Text(Get(n, keys...)) }

// IndexOf returns the index of a key in a mapping's Content, or -1.
func IndexOf(mapping *yaml.Node, key string) int {
	if !IsMapping(mapping) {
		return -1
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// Lookup returns a function that finds a key's value in constant time. It is for many lookups in one mapping.
func Lookup(mapping *yaml.Node) func(key string) *yaml.Node {
	if !IsMapping(mapping) || len(mapping.Content) <= 2*FewKeys {
		return func(key string) *yaml.Node { return Get(mapping, key) }
	}
	values := make(map[string]*yaml.Node, len(mapping.Content)/2)
	for key, value := range Entries(mapping) {
		values[key] = value
	}
	return func(key string) *yaml.Node { return values[key] }
}

// FewKeys is the number of keys up to which a linear search is quicker than hashing.
const FewKeys = 24

// IsMapping reports whether n is a mapping.
func IsMapping(n *yaml.Node) bool { return n != nil && n.Kind == yaml.MappingNode }

// IsEmpty reports whether n is absent, null, or a collection without content.
func IsEmpty(n *yaml.Node) bool { return IsNull(n) || n.Kind != yaml.ScalarNode && len(n.Content) == 0 }

// IsList reports whether n is a sequence.
func IsList(n *yaml.Node) bool { return n != nil && n.Kind == yaml.SequenceNode }

// Entries yields a mapping's keys and values in order.
func Entries(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; IsMapping(n) && i < len(n.Content); i += 2 {
			if !yield(n.Content[i].Value, n.Content[i+1]) {
				return
			}
		}
	}
}

// Keys lists a mapping's keys.
func Keys(n *yaml.Node) (keys []string) {
	for key := range Entries(n) {
		keys = append(keys, key)
	}
	return keys
}

// Items returns the items of a sequence, and nil for any other node.
func Items(n *yaml.Node) []*yaml.Node {
	if !IsList(n) {
		return nil
	}
	return n.Content
}

// Strings converts a mapping of scalars to a Go map.
func Strings(n *yaml.Node) map[string]string {
	if !IsMapping(n) {
		return nil
	}
	values := make(map[string]string, len(n.Content)/2)
	for key, value := range Entries(n) {
		values[key] = Text(value)
	}
	return values
}

// Position is a line and a column, both counted from 1.
type Position struct{ Line, Column int }

// PositionOf returns where the parser saw a node start. It is zero for a node that an edit added.
func PositionOf(n *yaml.Node) Position { return Position{n.Line, n.Column} }
