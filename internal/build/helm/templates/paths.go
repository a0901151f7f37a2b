package templates

import (
	"slices"
	"strings"
	"text/template/parse"
)

// AnyKey is the element of a path for the current item of a range.
const AnyKey = "*"

// Paths returns the keys that lead to each of the node's operands, from the dot of its file or named template.
// For .port within {{ with .Values.db }}, that is Values, db, port.
// It follows a with, a range or a variable by the first operand of its pipeline that is a path.
func (n *Node) Paths() (paths [][]string) {
	eachOperand(n.pipeline(), func(operand parse.Node) {
		if origin, isPath := n.originOf(operand); isPath {
			paths = append(paths, slices.Concat(origin.assignedPath(), keysOf(operand)))
		}
	})
	return paths
}

// originOf returns the node that sets the dot or the variable which an operand starts with.
// The origin is nil for the outermost dot.
func (n *Node) originOf(operand parse.Node) (origin *Node, isPath bool) {
	switch operand := operand.(type) {
	case *parse.FieldNode, *parse.DotNode:
		return n.within, true
	case *parse.VariableNode:
		if assignments := n.assignmentsOf(operand.Ident[0]); len(assignments) > 0 {
			origin = assignments[len(assignments)-1]
		}
		return origin, true
	}
	return nil, false
}

// assignedPath returns the path of the value that a node assigns to the dot or to a variable.
func (n *Node) assignedPath() (path []string) {
	if n == nil {
		return nil
	}
	isFound := false
	eachOperand(n.pipeline(), func(operand parse.Node) {
		if origin, isPath := n.originOf(operand); isPath && !isFound {
			path = slices.Concat(origin.assignedPath(), keysOf(operand))
			isFound = true
		}
	})
	if n.syntax.Type() == parse.NodeRange {
		return append(path, AnyKey)
	}
	return path
}

// Condition is the innermost if, with or range that decides whether the node is executed, or nil.
func (n *Node) Condition() *Node { return n.condition }

// Guards reports whether the node is the innermost condition around some literal that contains a text.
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
