package rego

import (
	"context"
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// Unknown is a value that only a cluster has.
type Unknown struct {
	path ast.Ref
	why  error
}

// UnknownInReview leaves a field of input.review open.
func UnknownInReview(why error, keys ...string) Unknown {
	path := ast.InputRootRef.Append(ast.StringTerm("review"))
	for _, key := range keys {
		path = path.Append(ast.StringTerm(key))
	}
	return Unknown{path, why}
}

// UnknownInventory leaves all of data.inventory open.
func UnknownInventory(why error) Unknown { return Unknown{dataRef("inventory"), why} }

var errMeetsUnknown = errors.New("it names a value that is not known")

// watch is a tracer that stops an evaluation before a step that names the last key of an unknown.
type watch []Unknown

func (watch) Enabled() bool               { return true }
func (watch) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (w watch) TraceEvent(event topdown.Event) {
	if event.Op != topdown.EvalOp {
		return
	}
	ast.WalkTerms(event.Node, func(term *ast.Term) bool {
		if slices.ContainsFunc(w, func(u Unknown) bool { return term.Equal(u.path[len(u.path)-1]) }) {
			panic(stop{errMeetsUnknown})
		}
		return false
	})
}

// runPartly has OPA work out all that it can. What is left of each violation is its value, or the conditions for it.
func runPartly(query *topdown.Query, unknowns []Unknown) (violations []*ast.Term, open error) {
	var paths []*ast.Term
	for _, unknown := range unknowns {
		paths = append(paths, ast.NewTerm(unknown.path))
	}
	rests, rules, err := query.WithUnknowns(paths).WithPartialNamespace("partial").PartialRun(context.Background())
	if err != nil {
		return nil, errFails
	}
	for _, rest := range rests {
		if violation := valueOf(rest); violation != nil {
			violations = append(violations, violation)
		} else if open == nil {
			open = causeOf(rest, rules, unknowns)
		}
	}
	return violations, open
}

// valueOf is nil unless all that is left is result = VALUE.
func valueOf(rest ast.Body) *ast.Term {
	if len(rest) != 1 || !rest[0].IsEquality() || rest[0].Negated {
		return nil
	}
	for i, operand := range rest[0].Operands() {
		if other := rest[0].Operand(1 - i); result.Equal(operand.Value) && ast.IsConstant(other.Value) {
			return other
		}
	}
	return nil
}

// causeOf finds an unknown that the conditions ask for, themselves or in the rules that are left.
func causeOf(rest ast.Body, rules []*ast.Module, unknowns []Unknown) error {
	var asked []ast.Ref
	collect := func(ref ast.Ref) bool {
		asked = append(asked, ref)
		return false
	}
	ast.WalkRefs(rest, collect)
	for _, module := range rules {
		ast.WalkRefs(module, collect)
	}
	for _, ref := range asked {
		for _, unknown := range unknowns {
			if ref.HasPrefix(unknown.path) || unknown.path.HasPrefix(ref) {
				return unknown.why
			}
		}
	}
	return unknowns[0].why
}
