package reads

import (
	"slices"
	"text/template/parse"
)

// state is what differs between two paths of execution through a template.
type state struct {
	variables []variable
	// pieces counts the writes other than white space. Only 0, 1 and more than 1 matter.
	pieces int
	// hasWritten says that something was written on every path of execution.
	hasWritten bool
}

type variable struct {
	name    string
	objects set
	// causes are texts whose uses have decided which of the objects it is.
	causes set
}

func (s state) clone() state {
	s.variables = slices.Clone(s.variables)
	return s
}

// join adds the state of another path of execution, which has at least the same variables.
func (s *state) join(other state) (hasGrown bool) {
	s.pieces = max(s.pieces, other.pieces)
	s.hasWritten = s.hasWritten && other.hasWritten
	for i, v := range s.variables {
		s.variables[i].objects = v.objects.with(other.variables[i].objects)
		s.variables[i].causes = v.causes.with(other.variables[i].causes)
		hasGrown = hasGrown || len(s.variables[i].objects) > len(v.objects)
	}
	return hasGrown
}

func (s *state) variable(name string) *variable {
	for i, v := range slices.Backward(s.variables) {
		if v.name == name {
			return &s.variables[i]
		}
	}
	return &variable{} // the parser lets an else use a variable of the other branch, and the execution fails
}

// bind declares or assigns a pipeline's variable number i.
func (in *interpreter) bind(pipeline *parse.PipeNode, i int, objects set) {
	v := variable{pipeline.Decl[i].Ident[0], objects, in.causes}
	if !pipeline.IsAssign {
		in.variables = append(in.variables, v)
		return
	}
	for _, g := range in.guards {
		cause := in.textAt(g.syntax, measured, g.causes)
		cause.uses = g.uses
		v.causes = v.causes.with(cause.set())
	}
	*in.variable(v.name) = v
}
