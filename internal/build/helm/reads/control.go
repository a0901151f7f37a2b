package reads

import "text/template/parse"

// guard is the condition of an if or a with around the current node.
type guard struct {
	syntax parse.Node
	uses   []*Use
	// causes has the texts that the condition is computed from.
	causes set
}

// walk interprets a list of nodes. The variables that they declare end with the list.
func (in *interpreter) walk(list *parse.ListNode, dot set) {
	declared := len(in.variables)
	for n := range in.frame.template.file.NodesOf(list) {
		if !in.step() {
			break
		}
		in.node = n
		in.causes = nil
		if in.frame.caller == nil && n.File.Path != "" {
			in.via = n
		}
		switch syntax := n.Syntax().(type) {
		case *parse.TextNode:
			in.writeLiteral(syntax.Text)
		case *parse.ActionNode:
			if objects := in.pipeline(syntax.Pipe, dot); len(syntax.Pipe.Decl) == 0 {
				in.write(objects)
			}
		case *parse.TemplateNode:
			in.write(in.include(syntax, in.constant(syntax.Name), in.pipeline(syntax.Pipe, dot)))
		case *parse.IfNode:
			in.branch(&syntax.BranchNode, dot)
		case *parse.WithNode:
			in.branch(&syntax.BranchNode, dot)
		case *parse.RangeNode:
			in.loop(syntax, dot)
		case *parse.BreakNode, *parse.ContinueNode:
			if in.exits != nil {
				in.exits.join(in.state)
			}
		}
	}
	in.variables = in.variables[:declared]
}

// branch interprets both branches of an if or a with, and joins their states.
func (in *interpreter) branch(syntax *parse.BranchNode, dot set) {
	declared := len(in.variables)
	logged := len(in.log)
	condition := in.pipeline(syntax.Pipe, dot)
	in.use(condition, Use{Kind: Tested})
	causes := condition.where((*object).isText).with(in.causes)
	in.inherit(in.node, causes)
	in.guards = append(in.guards, guard{syntax, in.log[logged:], causes})
	other := in.clone()
	if syntax.Type() == parse.NodeWith {
		in.walk(syntax.List, condition)
	} else {
		in.walk(syntax.List, dot)
	}
	in.state, other = other, in.state
	in.walk(syntax.ElseList, dot)
	in.join(other)
	in.guards = in.guards[:len(in.guards)-1]
	in.variables = in.variables[:declared]
}
