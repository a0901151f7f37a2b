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

// Run gives the messages of the violations that hold whatever is unknown, in order.
// An error says why there may be others.
func (p *Program) Run(in Input) (messages []string, open error) {
	if p.unblockable != nil {
		return nil, p.unblockable
	}
	// Partial evaluation gives up on any value that holds an unknown, such as input.review. So it comes second.
	unknowns := slices.Concat(in.Unknowns, p.blocked)
	violations, open := p.evaluate(in, unknowns, runWhole)
	if errors.Is(open, errMeetsUnknown) {
		violations, open = p.evaluate(in, nil, func(query *topdown.Query) ([]*ast.Term, error) {
			return runPartly(query, unknowns)
		})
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

// evaluate stops with errMeetsUnknown before a step that names one of the unknowns.
func (p *Program) evaluate(
	in Input, unknowns []Unknown, run func(*topdown.Query) ([]*ast.Term, error),
) (violations []*ast.Term, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case stop:
			err = cause.why
		default:
			err = errFails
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
	if len(unknowns) > 0 {
		query.WithQueryTracer(watch(unknowns)).WithIndexing(false) // an index reads the input without a step
	}
	return run(query)
}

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
