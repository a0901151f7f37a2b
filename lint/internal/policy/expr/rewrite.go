package expr

import (
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types/ref"
)

// These functions give back their argument. No policy can spell a name with @.
const (
	// weighed costs the size of its argument with all that it holds.
	weighed = "@weighed"
	// sorted has a map gone through by key, so that a computed message is the same in each run.
	sorted = "@sorted"
)

func declareWrapper(name string, binding func(ref.Val) ref.Val) cel.EnvOption {
	return cel.Function(name, cel.Overload(name, []*cel.Type{cel.DynType}, cel.DynType, cel.UnaryBinding(binding)))
}

// shallow has the functions that do not look into the items of their arguments.
var shallow = []string{
	operators.Add, operators.Conditional, operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot,
	operators.NotStrictlyFalse, operators.Index, operators.OptIndex, operators.OptSelect,
	"size", "dyn", "cel.@mapInsert", "hasValue", "value", "or", "orValue", lenientFunction,
}

// rewrite sorts what each loop goes through, and weighs what each call or object may go through.
// CEL counts a list only by its length, and only after a call. But a short list can hold another a billion times.
func rewrite(tree *ast.AST) {
	factory, nextID := ast.NewExprFactory(), ast.MaxID(tree)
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
			wrap(sorted, e.AsComprehension().IterRange())
		}
		for _, operand := range traversedBy(e) {
			wrap(weighed, operand)
		}
	}))
}

// traversedBy lists the operands that an expression may go through in full.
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
	if slices.Contains(shallow, call.FunctionName()) || isComparison && slices.ContainsFunc(call.Args(), isLiteral) {
		return nil
	}
	if call.IsMemberFunction() {
		operands = append(operands, call.Target())
	}
	return append(operands, call.Args()...)
}
