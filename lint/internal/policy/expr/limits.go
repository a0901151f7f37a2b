package expr

import (
	"errors"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/library"
)

// ErrTooCostly is why a policy is stopped.
var ErrTooCostly = errors.New("it takes too many steps")

// growing has the functions whose result or work can be far larger than their arguments, with a bound for it.
// CEL counts the cost of a call only after it, when the memory may be gone.
var growing = map[string]func(args []ref.Val) int{
	"replace":         func(args []ref.Val) int { return sizeOf(args[0]) * sizeOf(args[2]) / max(1, sizeOf(args[1])) },
	"regex.replace":   func(args []ref.Val) int { return sizeOf(args[0]) * sizeOf(args[2]) },
	"gzip.decompress": func(args []ref.Val) int { return sizeOf(args[0]) * 1032 },
	"join":            joined,
	"distinct":        pairs,
	"sets.contains":   pairs,
	"sets.equivalent": pairs,
	"sets.intersects": pairs,
}

// joined bounds what the separator adds, if there is one.
func joined(args []ref.Val) int {
	if len(args) < 2 {
		return 0
	}
	return sizeOf(args[0]) * sizeOf(args[1])
}

// pairs bounds the comparison of each item of the first list with each of the last.
func pairs(args []ref.Val) int { return sizeOf(args[0]) * weigh(args[len(args)-1]) }

// limitResults wraps those of the growing functions that an environment has.
func limitResults(env *cel.Env) (*cel.Env, error) {
	var options []cel.EnvOption
	functions := env.Functions()
	for name, bound := range growing {
		bindings, err := functions[name].Bindings()
		if err != nil {
			return nil, err
		}
		for _, binding := range bindings {
			limited := cel.FunctionBinding(func(args ...ref.Val) ref.Val {
				switch {
				case bound(args) > maxWeight:
					panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded}) // as CEL stops itself
				case len(args) == 1 && binding.Unary != nil:
					return binding.Unary(args[0])
				case len(args) == 2 && binding.Binary != nil:
					return binding.Binary(args[0], args[1])
				}
				return binding.Function(args...)
			})
			for _, overload := range functions[name].OverloadDecls() {
				declare := cel.Overload
				if overload.IsMemberFunction() {
					declare = cel.MemberOverload
				}
				if overload.ID() == binding.Operator {
					again := declare(overload.ID(), overload.ArgTypes(), overload.ResultType(), limited)
					options = append(options, cel.Function(name, again))
				}
			}
		}
	}
	return env.Extend(options...)
}

// costs are those of Kubernetes, but a long sum costs its length, or a list could be doubled for nothing.
type costs struct{}

func (costs) CompileOptions() []cel.EnvOption       { return nil }
func (c costs) ProgramOptions() []cel.ProgramOption { return []cel.ProgramOption{cel.CostTracking(c)} }

func (costs) CallCost(function, overload string, args []ref.Val, result ref.Val) *uint64 {
	const long = 100_000
	switch {
	case function == weighed:
		return new(costOfWeight(weigh(result)))
	case function == sorted && result.Type() == types.MapType:
		return new(uint64(sizeOf(result)))
	case function == operators.Add && sizeOf(result) > long:
		return new(uint64(sizeOf(result)))
	}
	return (&library.CostEstimator{}).CallCost(function, overload, args, result)
}

func costOfWeight(weight int) uint64 {
	if weight > maxWeight {
		return celconfig.RuntimeCELCostBudget
	}
	return uint64(weight / stepWeight)
}

// maxComputedKeys keeps the type checker from running for ever, since each {x: x} doubles the size of a type.
const maxComputedKeys = 12

// countComputedKeys counts the maps whose first key, which gives its type to the rest, could be of any type.
func countComputedKeys(tree *ast.AST) (count int) {
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if entries := e.AsMap().Entries(); len(entries) > 0 && entries[0].AsMapEntry().Key().Kind() != ast.LiteralKind {
			count++
		}
	}))
	return count
}
