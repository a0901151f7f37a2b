package templates

import (
	"slices"
	"strings"
	"text/template/parse"
)

// AnyKey stands in a path for the item that a range is at.
const AnyKey = "*"

// Paths has the keys by which each of a node's words is reached from the dot of its file or definition.
// It follows with, range and variables, each by the first word of its pipeline that is a path.
func (n *Node) Paths() (paths [][]string) {
	eachWord(n.pipeline(), func(word parse.Node) {
		if origin, isPath := n.originOf(word); isPath {
			paths = append(paths, slices.Concat(origin.givenPath(), keysOf(word)))
		}
	})
	return paths
}

// originOf gives the node that sets the dot or the variable at the start of a word. That is nil for the outermost dot.
func (n *Node) originOf(word parse.Node) (origin *Node, isPath bool) {
	switch word := word.(type) {
	case *parse.FieldNode, *parse.DotNode:
		return n.within, true
	case *parse.VariableNode:
		if assignments := n.assignmentsOf(word.Ident[0]); len(assignments) > 0 {
			origin = assignments[len(assignments)-1]
		}
		return origin, true
	}
	return nil, false
}

// givenPath is that of the value which a node gives to the dot or to a variable.
func (n *Node) givenPath() (path []string) {
	if n == nil {
		return nil
	}
	isFound := false
	eachWord(n.pipeline(), func(word parse.Node) {
		if origin, isPath := n.originOf(word); isPath && !isFound {
			path, isFound = slices.Concat(origin.givenPath(), keysOf(word)), true
		}
	})
	if n.syntax.Type() == parse.NodeRange {
		return append(path, AnyKey)
	}
	return path
}

// Condition is the innermost if, with or range that decides whether the node is executed, or nil.
func (n *Node) Condition() *Node { return n.condition }

// Guards reports whether the node is the head of an if, a with or a range that itself decides whether some text is written.
func (n *Node) Guards(text string) bool {
	return slices.ContainsFunc(n.File.nodes, func(inner *Node) bool {
		literal, isLiteral := inner.syntax.(*parse.TextNode)
		return isLiteral && inner.condition == n && strings.Contains(string(literal.Text), text)
	})
}

// Prints reports whether the node is an action that writes its result.
func (n *Node) Prints() bool {
	action, isAction := n.syntax.(*parse.ActionNode)
	return isAction && len(action.Pipe.Decl) == 0
}

// isControl reports whether the node is the head of an if, a with or a range.
func (n *Node) isControl() bool {
	kind := n.syntax.Type()
	return kind == parse.NodeIf || kind == parse.NodeWith || kind == parse.NodeRange
}
