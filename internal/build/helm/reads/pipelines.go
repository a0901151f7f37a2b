package reads

import (
	"text/template/parse"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// call is a call of a function or a method.
type call struct {
	name   string
	syntax parse.Node
	// args ends with the argument that is piped in, if there is one.
	args []set
	// logged is the length of the log of uses when the call's pipeline began.
	logged int
}

// arg returns an argument, or the empty set if it is missing. A negative index counts from the end.
func (c *call) arg(i int) set {
	if i < 0 {
		i += len(c.args)
	}
	if i < 0 || i >= len(c.args) {
		return nil
	}
	return c.args[i]
}

// from returns the arguments from an index on.
func (c *call) from(i int) []set { return c.args[min(i, len(c.args)):] }

func (in *interpreter) pipeline(pipeline *parse.PipeNode, dot set) set {
	if pipeline == nil {
		return nil
	}
	objects := in.commands(pipeline, dot)
	for i := range pipeline.Decl {
		in.bind(pipeline, i, objects)
	}
	return objects
}

func (in *interpreter) commands(pipeline *parse.PipeNode, dot set) (objects set) {
	logged := len(in.log)
	for i, command := range pipeline.Cmds {
		c := call{syntax: command.Args[0], logged: logged}
		for _, operand := range command.Args[1:] {
			c.args = append(c.args, in.operand(call{syntax: operand, logged: len(in.log)}, dot))
		}
		if i > 0 {
			c.args = append(c.args, objects)
		}
		objects = in.operand(c, dot)
	}
	return objects
}

// operand evaluates c.syntax. If that is a function or a method, it is called with c.args.
func (in *interpreter) operand(c call, dot set) set {
	if !in.step() {
		return nil
	}
	switch operand := c.syntax.(type) {
	case *parse.IdentifierNode:
		if templates.IsGuard(operand.Ident) {
			return c.arg(0)
		}
		c.name = operand.Ident
		return in.apply(new(c))
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		in.noteField(operand, dot, operand.Ident)
		return in.follow(dot, operand.Ident, c)
	case *parse.VariableNode:
		v := in.variable(operand.Ident[0])
		in.causes = in.causes.with(v.causes)
		in.noteField(operand, v.objects, operand.Ident[1:])
		return in.follow(v.objects, operand.Ident[1:], c)
	case *parse.ChainNode:
		return in.follow(in.operand(call{syntax: operand.Node, logged: c.logged}, dot), operand.Field, c)
	case *parse.PipeNode:
		return in.pipeline(operand, dot)
	case *parse.StringNode:
		return in.constant(operand.Text)
	case *parse.BoolNode:
		return in.constant(operand.True)
	case *parse.NumberNode:
		if operand.IsInt {
			return in.constant(int(operand.Int64))
		}
		return in.constant(operand.Float64)
	}
	return nil
}

// follow evaluates a chain of names such as .a.b.c. Each is a key or a method, and the last gets the arguments.
func (in *interpreter) follow(objects set, names []string, c call) set {
	for i, name := range names {
		method, isMethod := methods[name]
		hasArgs := i == len(names)-1 && len(c.args) > 0
		if !isMethod && !hasArgs {
			objects = in.lookUp(objects, name)
			continue
		}
		c := c
		c.name = name
		if !hasArgs {
			c.args = nil
		}
		objects = in.applyMethod(method, objects, &c)
	}
	return objects
}
