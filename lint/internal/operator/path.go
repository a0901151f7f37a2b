package operator

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// path lists the alternative keys of each step, as in spec.storage|walStorage.size.
type path [][]string

const (
	// everyChild is a list's items or a mapping's values.
	everyChild = "*"
	// everyText is each string at any depth. It ends a path.
	everyText = "**"
)

func parsePath(text string) (steps path) {
	for step := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '.' }) {
		steps = append(steps, strings.Split(step, "|"))
	}
	return steps
}

// value is a node that a path leads to.
type value struct {
	node *yaml.Node
	// earlier lists the items before the node, if it is an item of a list.
	earlier []*yaml.Node
}

// follow calls visit for each value that the path leads to and that is set.
func (v value) follow(steps path, visit func(value)) {
	switch {
	case !isSet(v.node):
	case len(steps) == 0:
		visit(v)
	case steps[0][0] == everyText:
		yamlnode.Walk(v.node, func(_ string, n *yaml.Node) bool {
			if n.Tag == yamlnode.StringTag {
				visit(value{node: n})
			}
			return true
		})
	case steps[0][0] != everyChild:
		for _, key := range steps[0] {
			value{node: yamlnode.Get(v.node, key)}.follow(steps[1:], visit)
		}
	case yamlnode.IsList(v.node):
		for i, item := range v.node.Content {
			value{node: item, earlier: v.node.Content[:i]}.follow(steps[1:], visit)
		}
	default:
		for _, child := range yamlnode.Entries(v.node) {
			value{node: child}.follow(steps[1:], visit)
		}
	}
}

// find returns the first node at a path, or nil.
func (v value) find(text string) (first *yaml.Node) {
	v.follow(parsePath(text), func(found value) {
		if first == nil {
			first = found.node
		}
	})
	return first
}

func (v value) has(text string) bool { return v.find(text) != nil }

// isSet is false for a value that an operator's Go types treat as absent. An empty mapping counts as set.
func isSet(n *yaml.Node) bool {
	switch {
	case yamlnode.IsNull(n):
		return false
	case n.Kind == yaml.ScalarNode:
		return n.Value != ""
	}
	return yamlnode.IsMapping(n) || len(n.Content) > 0
}
