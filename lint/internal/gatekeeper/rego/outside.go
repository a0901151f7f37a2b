package rego

import (
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

const externalData = "external_data"

// neverCalled has the functions that are not run, besides those that OPA itself knows to vary from call to call.
var neverCalled = []string{
	externalData,
	// These follow a $ref to any URL or file.
	"json.match_schema", "json.verify_schema",
	// These read the clock.
	"crypto.x509.parse_and_verify_certificates", "crypto.x509.parse_and_verify_certificates_with_options",
	// One call of these can take any time and memory.
	"strings.render_template", "graph.reachable_paths", "bits.lsh",
}

func isOutside(function string) bool {
	builtin := ast.BuiltinMap[function]
	return builtin != nil && builtin.Nondeterministic || slices.Contains(neverCalled, function)
}

func errCalls(function string) error { return fmt.Errorf("its Rego calls %s", function) }

// blockOutsideCalls puts an unknown value in the place of each such call, so that the evaluator never meets one.
// The compiler has made each call an expression of its own, with its result as a last argument.
func (p *Program) blockOutsideCalls() {
	for _, name := range slices.Sorted(maps.Keys(p.compiler.Modules)) {
		module := p.compiler.Modules[name]
		ast.WalkExprs(module, func(expr *ast.Expr) bool {
			if expr.IsCall() && isOutside(expr.Operator().String()) {
				p.block(expr)
			}
			return false
		})
		// What is left is named by a "with", which can make any call one of these.
		ast.WalkRefs(module, func(ref ast.Ref) bool {
			if function := ref.String(); isOutside(function) {
				p.unblockable = errCalls(function)
			}
			return false
		})
	}
}

func (p *Program) block(call *ast.Expr) {
	operator, operands := call.Operator(), call.Operands()
	path := dataRef("outside").Append(ast.StringTerm(operator.String()))
	p.blocked = append(p.blocked, Unknown{path: path, why: errCalls(operator.String())})
	arity := 1 // that of external_data
	if builtin := ast.BuiltinMap[operator.String()]; builtin != nil {
		arity = builtin.Decl.Arity()
	}
	call.Terms = ast.NewTerm(path)
	if len(operands) > arity {
		call.Terms = ast.Equality.Expr(operands[arity], ast.NewTerm(path)).Terms
	}
}
