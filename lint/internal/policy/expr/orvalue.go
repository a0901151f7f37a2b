package expr

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// Lenient is Kyverno's form of Kubernetes' environment. It allows orValue on a value that is not optional.
var Lenient = defaultEnvironment.With(lenientOrValue, nil)

const lenientFunction = "@orValue"

func lenientOrValue() []cel.EnvOption {
	replace := func(factory cel.MacroExprFactory, receiver ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
		return factory.NewCall(lenientFunction, receiver, args[0]), nil
	}
	operands := []*cel.Type{cel.DynType, cel.DynType}
	return []cel.EnvOption{
		cel.Macros(cel.ReceiverMacro("orValue", 1, replace)),
		// It is not strict, so that an error in the second operand counts only if that is the result.
		cel.Function(lenientFunction, cel.Overload(
			"lenient_or_value", operands, cel.DynType, cel.OverloadIsNonStrict(), cel.BinaryBinding(orValue))),
	}
}

func orValue(value, otherwise ref.Val) ref.Val {
	optional, isOptional := value.(*types.Optional)
	switch {
	case !isOptional:
		return value
	case optional.HasValue():
		return optional.GetValue()
	}
	return otherwise
}
