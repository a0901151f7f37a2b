// Package yamlnode reads, edits and decodes trees of YAML nodes. It knows nothing of the text that they came from.
//
// Its functions take nil for an absent node, so that lookups chain.
package yamlnode

import (
	"iter"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Get follows keys through mappings.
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

// TextAt is the text of the scalar that keys lead to.
func TextAt(n *yaml.Node, keys ...string) string { return Text(Get(n, keys...)) }

// IndexOf is the place of a key in a mapping's Content, or -1.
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

// Lookup is Get for many keys of one mapping, in constant time each.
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

// FewKeys is how many keys are quicker to scan than to hash.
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

// Items is a sequence's content.
func Items(n *yaml.Node) []*yaml.Node {
	if !IsList(n) {
		return nil
	}
	return n.Content
}

// Strings is a mapping of scalars as a Go map.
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

// Walk visits n and every value below it, until visit returns false for a branch.
func Walk(n *yaml.Node, visit func(key string, value *yaml.Node) bool) { walk("", n, visit) }

func walk(key string, n *yaml.Node, visit func(string, *yaml.Node) bool) {
	if n == nil || !visit(key, n) {
		return
	}
	for childKey, value := range Entries(n) {
		walk(childKey, value, visit)
	}
	for _, item := range Items(n) {
		walk(key, item, visit)
	}
}

// Select visits what a path leads to. The step "*" is each item of a list.
func Select(n *yaml.Node, path []string, visit func(*yaml.Node)) {
	switch {
	case IsNull(n):
	case len(path) == 0:
		visit(n)
	case path[0] == "*":
		for _, item := range Items(n) {
			Select(item, path[1:], visit)
		}
	default:
		Select(Get(n, path[0]), path[1:], visit)
	}
}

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

// Put adds a key that a new mapping lacks. An absent value adds nothing. It returns the mapping.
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

// Set gives key the value. A new key goes last.
func Set(mapping *yaml.Node, key string, value *yaml.Node) {
	if existing := Get(mapping, key); existing != nil {
		Assign(existing, value)
		return
	}
	mapping.Content = append(mapping.Content, NewString(key), value)
}

// SetAfter gives key a string. A new key follows previous, or goes last without it.
func SetAfter(mapping *yaml.Node, previous, key, value string) {
	if i := IndexOf(mapping, previous); i >= 0 && IndexOf(mapping, key) < 0 {
		mapping.Content = slices.Insert(mapping.Content, i+2, NewString(key), NewString(value))
		return
	}
	Set(mapping, key, NewString(value))
}

// SetText makes n the string value.
func SetText(n *yaml.Node, value string) { Assign(n, NewString(value)) }

// Delete removes key, and reports whether it was there.
func Delete(mapping *yaml.Node, key string) bool {
	i := IndexOf(mapping, key)
	if i >= 0 {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
	return i >= 0
}

// Assign makes target equal to value, and keeps those of its nodes that it
// can, so that their text and positions stay. It may take value's nodes.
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

// assignItems keeps an old item where an equal one is wanted, and otherwise changes one into the other.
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
			items[i], old = old[j], old[j+1:]
		} else if !slices.ContainsFunc(wanted[i+1:], equalTo(old[0])) {
			Assign(old[0], item)
			items[i], old = old[0], old[1:]
		}
	}
	return items
}

// Equal reports whether two nodes mean the same, whatever their style and key order.
func Equal(a, b *yaml.Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Kind != b.Kind || len(a.Content) != len(b.Content):
		return false
	case a.Kind == yaml.SequenceNode:
		return slices.EqualFunc(a.Content, b.Content, Equal)
	case a.Kind == yaml.MappingNode:
		return equalMappings(a, b)
	case a.Tag == StringTag || b.Tag == StringTag:
		return a.Tag == b.Tag && a.Value == b.Value
	}
	return a.Tag == b.Tag && a.Value == b.Value || string(AppendJSON(nil, a)) == string(AppendJSON(nil, b))
}

func equalMappings(a, b *yaml.Node) bool {
	var inB func(string) *yaml.Node
	for i := 0; i < len(a.Content); i += 2 {
		other := b.Content[i+1]
		if key := a.Content[i].Value; key != b.Content[i].Value {
			if inB == nil {
				inB = Lookup(b)
			}
			other = inB(key)
		}
		if !Equal(a.Content[i+1], other) {
			return false
		}
	}
	return true
}

// Copy is a deep copy that keeps positions.
func Copy(n *yaml.Node) *yaml.Node {
	// Two allocations for the whole tree cost far less than two for each node.
	size := count(n)
	c := copier{nodes: make([]yaml.Node, size), children: make([]*yaml.Node, size-1)}
	return c.copy(n)
}

func count(n *yaml.Node) int {
	size := 1
	for _, child := range n.Content {
		size += count(child)
	}
	return size
}

// copier has the room that is left.
type copier struct {
	nodes    []yaml.Node
	children []*yaml.Node
}

func (c *copier) copy(n *yaml.Node) *yaml.Node {
	duplicate, length := &c.nodes[0], len(n.Content)
	*duplicate, c.nodes = *n, c.nodes[1:]
	if length > 0 {
		duplicate.Content, c.children = c.children[:length:length], c.children[length:]
	}
	for i, child := range n.Content {
		duplicate.Content[i] = c.copy(child)
	}
	return duplicate
}

// Detach is a deep copy without positions, for use in another document.
func Detach(n *yaml.Node) *yaml.Node {
	duplicate := Copy(n)
	Each(duplicate, func(n *yaml.Node) { n.Line, n.Column = 0, 0 })
	return duplicate
}

// Unstyle drops the quotes and brackets that n was typed with, so that it is
// written in the style of the document that it joins.
func Unstyle(n *yaml.Node) { Each(n, func(n *yaml.Node) { n.Style = 0 }) }

// Each visits keys too, unlike Walk.
func Each(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		Each(child, visit)
	}
}

// Texts lists the scalar values at or below a node that are not empty.
func Texts(n *yaml.Node) (texts []string) {
	Walk(n, func(_ string, n *yaml.Node) bool {
		if text := Text(n); text != "" {
			texts = append(texts, text)
		}
		return true
	})
	return texts
}
