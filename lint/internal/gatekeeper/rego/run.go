package rego

import (
	"context"
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// Input is what a program is run on.
type Input struct {
	Review, Parameters map[string]any
	// Inventory gives the value at a path under data.inventory, or nil, and how many objects it has.
	Inventory func(path []string) (value ast.Value, objects int)
	Unknowns  []Unknown
}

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

// Run gives the messages of the violations that hold whatever is unknown, in order.
// An error says why there may be others.
func (p *Program) Run(in Input) (messages []string, open error) {
	if p.unblockable != nil {
		return nil, p.unblockable
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case stop:
			messages, open = nil, cause.why
		default:
			messages, open = nil, errFails
		}
	}()
	work := &budget{left: maxWork}
	// A lazy object converts only the fields that are read.
	input := ast.LazyObject(map[string]any{"review": in.Review, "parameters": in.Parameters})
	query := topdown.NewQuery(p.query).
		WithCompiler(p.compiler).
		WithInput(ast.NewTerm(input)).
		WithStore(store{read: in.Inventory, work: work}).
		WithMetrics(metrics.NoOp()).
		WithQueryTracer(work).
		WithCancel(work)
	var violations []*ast.Term
	if unknowns := slices.Concat(in.Unknowns, p.blocked); len(unknowns) > 0 {
		violations, open = runPartly(query, unknowns)
	} else {
		violations, open = runWhole(query)
	}
	for _, violation := range violations {
		switch message, _ := violation.Value.Find(ast.Ref{ast.StringTerm("msg")}); message := message.(type) {
		case nil: // Gatekeeper drops it
		case ast.String:
			messages = append(messages, string(message))
		default:
			open = errors.New("its Rego gives a msg that is no string")
		}
	}
	slices.Sort(messages)
	return slices.Compact(messages), open
}

var errFails = errors.New("its Rego fails")

const result ast.Var = "result"

func runWhole(query *topdown.Query) (violations []*ast.Term, _ error) {
	err := query.Iter(context.Background(), func(found topdown.QueryResult) error {
		violations = append(violations, found[result])
		return nil
	})
	// Gatekeeper makes a violation of a rule that has two values.
	if conflict := new(topdown.Error); errors.As(err, &conflict) && conflict.Code == topdown.ConflictErr {
		message := ast.StringTerm("its Rego fails: " + conflict.Message)
		return []*ast.Term{ast.ObjectTerm(ast.Item(ast.StringTerm("msg"), message))}, nil
	} else if err != nil {
		return nil, errFails
	}
	return violations, nil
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

// store is the inventory as OPA's evaluator takes it, which only reads.
type store struct {
	storage.Store
	read func(path []string) (ast.Value, int)
	work *budget
}

func (s store) Read(_ context.Context, _ storage.Transaction, path storage.Path) (any, error) {
	if len(path) > 0 && path[0] == "inventory" {
		if value, objects := s.read(path[1:]); value != nil {
			s.work.left += objects * workPerObject
			return value, nil
		}
	}
	return nil, &storage.Error{Code: storage.NotFoundErr}
}
