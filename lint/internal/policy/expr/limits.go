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

// ErrTooCostly is the reason for stopping a policy that exceeds a limit.
var ErrTooCostly = errors.New("it takes too many steps")

// resultBounds has an upper bound for each function whose result or work can be far larger than its arguments.
// CEL counts the cost of a call only afterwards, when the memory may already be exhausted.
var resultBounds = map[string]func(args []ref.Val) int{
	"replace":         boundReplace,
	"regex.replace":   func(args []ref.Val) int { return sizeOf(args[0]) * sizeOf(args[2]) },
	"gzip.decompress": func(args []ref.Val) int { return sizeOf(args[0]) * maxDeflateRatio },
	"join":            boundJoin,
	"distinct":        boundPairs,
	"sets.contains":   boundPairs,
	"sets.equivalent": boundPairs,
	"sets.intersects": boundPairs,
}

// maxDeflateRatio is the most bytes that one compressed byte can expand to.
const maxDeflateRatio = 1032

// boundReplace bounds the result of text.replace(old, new).
func boundReplace(args []ref.Val) int {
	return sizeOf(args[0]) * sizeOf(args[2]) / max(1, sizeOf(args[1]))
}

// boundJoin bounds what the separator adds, if there is one.
func boundJoin(args []ref.Val) int {
	if len(args) < 2 {
		return 0
	}
	return sizeOf(args[0]) * sizeOf(args[1])
}

// boundPairs bounds the comparison of each item of the first list with each of the last.
func boundPairs(args []ref.Val) int { return sizeOf(args[0]) * weigh(args[len(args)-1]) }

// limitResults redeclares each function of resultBounds, so that it checks its bound before it runs.
func limitResults(env *cel.Env) (*cel.Env, error) {
	var options []cel.EnvOption
	functions := env.Functions()
	for name, bound := range resultBounds {
		bindings, err := functions[name].Bindings()
		if err != nil {
			return nil, err
		}
		for _, binding := range bindings {
			limited := cel.FunctionBinding(func(args ...ref.Val) ref.Val {
				switch {
				case bound(args) > maxWeight:
					// This is how CEL stops itself.
					panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded})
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

// costs is Kubernetes' cost estimator, except that a long concatenation costs its length. Otherwise a policy could
// double a list again and again for free.
type costs struct{}

func (costs) CompileOptions() []cel.EnvOption       { return nil }
func (c costs) ProgramOptions() []cel.ProgramOption { return []cel.ProgramOption{cel.CostTracking(c)} }

func (costs) CallCost(function, overload string, args []ref.Val, result ref.Val) *uint64 {
	const long = 100_000
	switch {
	case function == weighFunction:
		return new(costOfWeight(weigh(result)))
	case function == sortFunction && result.Type() == types.MapType:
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

// countComputedKeys counts the map literals whose first key is not a constant. That key gives the map its key type.
func countComputedKeys(tree *ast.AST) (count int) {
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if entries := e.AsMap().Entries(); len(entries) > 0 && entries[0].AsMapEntry().Key().Kind() != ast.LiteralKind {
			count++
		}
	}))
	return count
}
