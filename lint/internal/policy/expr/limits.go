package expr

import (
	"errors"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apiserver/pkg/cel/library"
	"k8s.io/apiserver/pkg/cel/mutation"
	"k8s.io/apiserver/pkg/cel/mutation/dynamic"
)

// ErrTooCostly is why a policy is stopped.
var ErrTooCostly = errors.New("it takes too many steps")

// maxResult is the most bytes or items that one call may make.
const maxResult = 64 << 20

// growing has the functions whose result can be far larger than their arguments, with a bound for its size.
// CEL counts the cost of a call only after it, when the memory may be gone.
var growing = map[string]func(args []ref.Val) int{
	"replace":         func(args []ref.Val) int { return sizeOf(args[0]) * sizeOf(args[2]) / max(1, sizeOf(args[1])) },
	"regex.replace":   func(args []ref.Val) int { return sizeOf(args[0]) * sizeOf(args[2]) },
	"gzip.decompress": func(args []ref.Val) int { return sizeOf(args[0]) * 1032 },
	"join":            func(args []ref.Val) int { return weigh(args[0]) + sizeOf(args[0])*sizeOf(args[len(args)-1]) },
	"format":          func(args []ref.Val) int { return weigh(args[1]) },
	"flatten":         func(args []ref.Val) int { return weigh(args[0]) },
	"marshal":         func(args []ref.Val) int { return weigh(args[1]) },
}

// limitResults wraps those of the growing functions that an environment has.
func limitResults(env *cel.Env) (*cel.Env, error) {
	options := []cel.EnvOption{cel.Lib(costs{})}
	functions := env.Functions()
	for name, bound := range growing {
		bindings, err := functions[name].Bindings()
		if err != nil {
			return nil, err
		}
		for _, binding := range bindings {
			limited := cel.FunctionBinding(func(args ...ref.Val) ref.Val {
				switch {
				case bound(args) > maxResult:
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

func sizeOf(value ref.Val) int {
	sized, hasSize := value.(traits.Sizer)
	if !hasSize {
		return 0
	}
	size, _ := sized.Size().(types.Int)
	return int(size)
}

// IsTooLarge reports whether a value is too large to be written out.
func IsTooLarge(value ref.Val) bool { return weigh(value) > maxResult }

// weigh is the size of a value with all that it holds, which may be one value many times. It stops above maxResult.
func weigh(value ref.Val) int {
	const perItem = 64
	switch value := value.(type) {
	case *mutation.JSONPatchVal:
		return weigh(value.Val)
	case *dynamic.ObjectVal:
		return weigh(jsonAdapter.NativeToValue(value.Value()))
	}
	collection, isCollection := value.(traits.Iterable)
	if !isCollection {
		return sizeOf(value)
	}
	mapper, isMap := value.(traits.Mapper)
	weight := 0
	for items := collection.Iterator(); weight <= maxResult && items.HasNext() == types.True; {
		item := items.Next()
		if weight += perItem + weigh(item); isMap {
			weight += weigh(mapper.Get(item))
		}
	}
	return weight
}

// costs are those of Kubernetes, but a long sum costs its length. Otherwise a list could be doubled for nothing.
type costs struct{}

func (costs) CompileOptions() []cel.EnvOption       { return nil }
func (c costs) ProgramOptions() []cel.ProgramOption { return []cel.ProgramOption{cel.CostTracking(c)} }

func (costs) CallCost(function, overload string, args []ref.Val, result ref.Val) *uint64 {
	const long = 100_000
	if function == "_+_" && sizeOf(result) > long {
		cost := uint64(sizeOf(result))
		return &cost
	}
	return (&library.CostEstimator{}).CallCost(function, overload, args, result)
}
