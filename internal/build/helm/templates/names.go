package templates

import (
	"slices"
	"strings"
	"text/template/parse"
)

// Names is a set of the keys that some templates may look up in the values.
type Names map[string]bool

// HasAny reports whether the set has one of some keys.
func (names Names) HasAny(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return names[key] })
}

// AddFile adds the names in all of a file's actions.
func (names Names) AddFile(f *File) {
	if f.Parse() == nil {
		names.addOwn(f.nodes)
	}
}

// AddLine adds the names of the actions on the line at an offset, including actions that wrote nothing.
func (names Names) AddLine(f *File, offset int) {
	from := strings.LastIndexByte(f.Text[:min(offset, len(f.Text))], '\n') + 1
	line, _, _ := strings.Cut(f.Text[from:], "\n")
	for _, n := range f.nodes {
		if !n.IsLiteral() && from <= n.Offset() && n.Offset() < from+len(line) {
			names.AddNode(n)
		}
	}
}

// AddIncluded adds the names in each named template whose own name is in the set, since an include may call it.
// It repeats that for the templates that those name.
func (names Names) AddIncluded(files []*File) {
	added := map[*parse.Tree]bool{}
	for before := -1; before < len(added); {
		before = len(added)
		for _, f := range files {
			if f.Parse() != nil {
				continue
			}
			for name, tree := range f.defined {
				if names[name] && !added[tree] {
					added[tree] = true
					names.addOwn(f.nodesOf[name])
				}
			}
		}
	}
}

func (names Names) addOwn(nodes []*Node) {
	for _, n := range nodes {
		eachOperand(n.pipeline(), names.addOperand)
		if call, ok := n.syntax.(*parse.TemplateNode); ok {
			names[call.Name] = true
		}
	}
}

// AddNode adds the names through which a node gets its values: those in the node itself, in each with
// and range around it, and in the assignments of its variables.
func (names Names) AddNode(n *Node) { n.eachInput(names.addOperand, map[*Node]bool{}) }

// AddLastKeys is like AddNode, but adds only the last key of each path, whose value is used as a whole.
// For .Values.db.user it adds only user.
func (names Names) AddLastKeys(n *Node) {
	isTemplateName := false
	n.eachInput(func(operand parse.Node) {
		if keys := keysOf(operand); len(keys) > 0 {
			names[keys[len(keys)-1]] = true
		} else if !isTemplateName {
			names.addOperand(operand)
		}
		function, isFunction := operand.(*parse.IdentifierNode)
		isTemplateName = isFunction && function.Ident == "include"
	}, map[*Node]bool{})
}

// eachInput visits the operands of a node, of the assignments of its variables, and of each with and range around it.
func (n *Node) eachInput(visit func(parse.Node), seen map[*Node]bool) {
	if n == nil || seen[n] {
		return
	}
	seen[n] = true
	eachOperand(n.pipeline(), func(operand parse.Node) {
		visit(operand)
		if variable, ok := operand.(*parse.VariableNode); ok {
			for _, assignment := range n.assignmentsOf(variable.Ident[0]) {
				assignment.eachInput(visit, seen)
			}
		}
	})
	n.within.eachInput(visit, seen)
}

func (names Names) addOperand(operand parse.Node) {
	keys := keysOf(operand)
	if text, ok := operand.(*parse.StringNode); ok { // as for index, get and dig
		keys = append(strings.Split(text.Text, "."), text.Text)
	}
	if call, ok := operand.(*parse.IdentifierNode); ok && call.Ident == "lookup" {
		names[callsLookup] = true
	}
	for _, key := range keys {
		names[key] = true
	}
}

// callsLookup is the entry in Names for a call of lookup. The parentheses keep it apart from keys.
const callsLookup = "(lookup)"

// keysOf returns the field names of an operand, such as a and b for $x.a.b.
func keysOf(operand parse.Node) []string {
	switch operand := operand.(type) {
	case *parse.FieldNode:
		return operand.Ident
	case *parse.ChainNode:
		return operand.Field
	case *parse.VariableNode:
		return operand.Ident[1:]
	}
	return nil
}

// assignmentsOf lists the earlier nodes that assign a variable, from the nearest back to its declaration.
func (n *Node) assignmentsOf(variable string) (assignments []*Node) {
	isIt := func(v *parse.VariableNode) bool { return v.Ident[0] == variable }
	for _, earlier := range slices.Backward(n.File.nodes[:slices.Index(n.File.nodes, n)]) {
		pipeline := earlier.pipeline()
		if pipeline == nil || !slices.ContainsFunc(pipeline.Decl, isIt) {
			continue
		}
		assignments = append(assignments, earlier)
		if !pipeline.IsAssign {
			break
		}
	}
	return assignments
}

func (n *Node) pipeline() *parse.PipeNode {
	switch syntax := n.syntax.(type) {
	case *parse.ActionNode:
		return syntax.Pipe
	case *parse.IfNode:
		return syntax.Pipe
	case *parse.WithNode:
		return syntax.Pipe
	case *parse.RangeNode:
		return syntax.Pipe
	case *parse.TemplateNode:
		return syntax.Pipe
	}
	return nil
}

func eachOperand(pipeline *parse.PipeNode, visit func(parse.Node)) {
	if pipeline == nil {
		return
	}
	for _, command := range pipeline.Cmds {
		for _, operand := range command.Args {
			visit(operand)
			if chain, ok := operand.(*parse.ChainNode); ok {
				operand = chain.Node
				visit(operand)
			}
			if inner, ok := operand.(*parse.PipeNode); ok {
				eachOperand(inner, visit)
			}
		}
	}
}
