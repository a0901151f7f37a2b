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
	// Inventory returns the value at a path under data.inventory, or nil, and how many objects that value holds.
	Inventory func(path []string) (value ast.Value, objects int)
	Unknowns  []Unknown
}

// Run returns the sorted messages of the violations that hold regardless of the unknowns.
// An error says why there may be more violations.
func (p *Program) Run(in Input) (messages []string, notRun error) {
	if p.unblockable != nil {
		return nil, p.unblockable
	}
	// Partial evaluation gives up on any value that holds an unknown, such as input.review.
	// So it is only the fallback for a normal run that meets an unknown.
	unknowns := slices.Concat(in.Unknowns, p.blocked)
	violations, notRun := p.evaluate(in, unknowns, runFull)
	if errors.Is(notRun, errMeetsUnknown) {
		violations, notRun = p.evaluate(in, nil, func(query *topdown.Query) ([]*ast.Term, error) {
			return runPartial(query, unknowns)
		})
	}
	for _, violation := range violations {
		found, _ := violation.Value.Find(ast.Ref{ast.StringTerm("msg")})
		switch message := found.(type) {
		case nil: // Gatekeeper drops a violation without a message.
		case ast.String:
			messages = append(messages, string(message))
		default:
			notRun = errors.New("its Rego gives a msg that is no string")
		}
	}
	slices.Sort(messages)
	return slices.Compact(messages), notRun
}

var errFails = errors.New("its Rego fails")

// evaluate builds a query and runs it. It stops with errMeetsUnknown before a step that names one of the unknowns.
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
		query.WithQueryTracer(unknownTracer(unknowns)).WithIndexing(false) // an index reads the input without a step
	}
	return run(query)
}

const result ast.Var = "result"

func runFull(query *topdown.Query) (violations []*ast.Term, _ error) {
	err := query.Iter(context.Background(), func(found topdown.QueryResult) error {
		violations = append(violations, found[result])
		return nil
	})
	// If a rule has two conflicting values, Gatekeeper reports that error as a violation.
	if conflict := new(topdown.Error); errors.As(err, &conflict) && conflict.Code == topdown.ConflictErr {
		message := ast.StringTerm("its Rego fails: " + conflict.Message)
		return []*ast.Term{ast.ObjectTerm(ast.Item(ast.StringTerm("msg"), message))}, nil
	} else if err != nil {
		return nil, errFails
	}
	return violations, nil
}

// store adapts the inventory for OPA's evaluator, which only calls Read.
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
