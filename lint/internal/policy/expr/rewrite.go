package expr

import (
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types/ref"
)

// These functions return their argument. No policy can call them, since a name cannot contain @.
const (
	// weighFunction costs as much as its argument weighs, with all nested values.
	weighFunction = "@weighed"
	// sortFunction makes a map iterate in key order, so that a computed message is the same in each run.
	sortFunction = "@sorted"
)

func declareWrapper(name string, binding func(ref.Val) ref.Val) cel.EnvOption {
	return cel.Function(name, cel.Overload(name, []*cel.Type{cel.DynType}, cel.DynType, cel.UnaryBinding(binding)))
}

// shallowFunctions lists the functions that do not look at the items of their arguments.
var shallowFunctions = []string{
	operators.Add, operators.Conditional, operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot,
	operators.NotStrictlyFalse, operators.Index, operators.OptIndex, operators.OptSelect,
	"size", "dyn", "cel.@mapInsert", "hasValue", "value", "or", "orValue", lenientFunction,
}

// rewrite wraps the range of each loop in sortFunction, and each operand that may be traversed in weighFunction.
// CEL counts a list only by its length, and only after a call. But a short list can hold another a billion times.
func rewrite(tree *ast.AST) {
	factory := ast.NewExprFactory()
	nextID := ast.MaxID(tree)
	wrap := func(function string, e ast.Expr) {
		if e.Kind() == ast.LiteralKind {
			return
		}
		nextID++
		inner := factory.NewUnspecifiedExpr(nextID)
		inner.SetKindCase(e)
		tree.SetType(inner.ID(), tree.GetType(e.ID()))
		if reference, found := tree.ReferenceMap()[e.ID()]; found {
			tree.SetReference(inner.ID(), reference)
			delete(tree.ReferenceMap(), e.ID())
		}
		e.SetKindCase(factory.NewCall(e.ID(), function, inner))
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.ComprehensionKind {
			wrap(sortFunction, e.AsComprehension().IterRange())
		}
		for _, operand := range traversedBy(e) {
			wrap(weighFunction, operand)
		}
	}))
}

// traversedBy lists the operands that an expression may traverse in full.
func traversedBy(e ast.Expr) (operands []ast.Expr) {
	for _, field := range e.AsStruct().Fields() {
		operands = append(operands, field.AsStructField().Value())
	}
	if e.Kind() != ast.CallKind {
		return operands
	}
	call := e.AsCall()
	isComparison := call.FunctionName() == operators.Equals || call.FunctionName() == operators.NotEquals
	isLiteral := func(operand ast.Expr) bool { return operand.Kind() == ast.LiteralKind }
	isShallow := slices.Contains(shallowFunctions, call.FunctionName())
	if isShallow || isComparison && slices.ContainsFunc(call.Args(), isLiteral) {
		return nil
	}
	if call.IsMemberFunction() {
		operands = append(operands, call.Target())
	}
	return append(operands, call.Args()...)
}
