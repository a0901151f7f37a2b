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

// UnknownInReview marks a field of input.review as unknown.
func UnknownInReview(why error, keys ...string) Unknown {
	path := ast.InputRootRef.Append(ast.StringTerm("review"))
	for _, key := range keys {
		path = path.Append(ast.StringTerm(key))
	}
	return Unknown{path, why}
}

// UnknownInventory marks all of data.inventory as unknown.
func UnknownInventory(why error) Unknown { return Unknown{dataRef("inventory"), why} }

var errMeetsUnknown = errors.New("it names a value that is not known")

// unknownTracer is a tracer that stops an evaluation before a step that names the last key of an unknown.
type unknownTracer []Unknown

func (unknownTracer) Enabled() bool               { return true }
func (unknownTracer) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (t unknownTracer) TraceEvent(event topdown.Event) {
	if event.Op != topdown.EvalOp {
		return
	}
	ast.WalkTerms(event.Node, func(term *ast.Term) bool {
		if slices.ContainsFunc(t, func(u Unknown) bool { return term.Equal(u.path[len(u.path)-1]) }) {
			panic(stop{errMeetsUnknown})
		}
		return false
	})
}

// runPartial evaluates as much as possible without the unknowns. OPA returns a residual query for each violation:
// either its value, or the conditions under which it holds.
func runPartial(query *topdown.Query, unknowns []Unknown) (violations []*ast.Term, notRun error) {
	var paths []*ast.Term
	for _, unknown := range unknowns {
		paths = append(paths, ast.NewTerm(unknown.path))
	}
	residuals, rules, err := query.WithUnknowns(paths).WithPartialNamespace("partial").PartialRun(context.Background())
	if err != nil {
		return nil, errFails
	}
	for _, residual := range residuals {
		if violation := valueOf(residual); violation != nil {
			violations = append(violations, violation)
		} else if notRun == nil {
			notRun = causeOf(residual, rules, unknowns)
		}
	}
	return violations, notRun
}

// valueOf returns the violation of a residual query of the form result = VALUE, and nil for any other query.
func valueOf(residual ast.Body) *ast.Term {
	if len(residual) != 1 || !residual[0].IsEquality() || residual[0].Negated {
		return nil
	}
	for i, operand := range residual[0].Operands() {
		if other := residual[0].Operand(1 - i); result.Equal(operand.Value) && ast.IsConstant(other.Value) {
			return other
		}
	}
	return nil
}

// causeOf returns the reason of an unknown that a residual query reads, directly or in its supporting rules.
func causeOf(residual ast.Body, rules []*ast.Module, unknowns []Unknown) error {
	var asked []ast.Ref
	collect := func(ref ast.Ref) bool {
		asked = append(asked, ref)
		return false
	}
	ast.WalkRefs(residual, collect)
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
