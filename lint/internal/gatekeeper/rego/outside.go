package rego

import (
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

const externalData = "external_data"

// neverCalled lists the functions that are not run, besides those that OPA itself marks as nondeterministic.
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

// blockOutsideCalls replaces each call of a function that is not run with an unknown value, so that the evaluator never
// meets one. The compiler has made each call an expression of its own, with its result as the last argument.
func (p *Program) blockOutsideCalls() {
	for _, name := range slices.Sorted(maps.Keys(p.compiler.Modules)) {
		module := p.compiler.Modules[name]
		ast.WalkExprs(module, func(expr *ast.Expr) bool {
			if expr.IsCall() && isOutside(expr.Operator().String()) {
				p.block(expr)
			}
			return false
		})
		// Any reference that is left is in a "with", which can redirect any call to such a function.
		ast.WalkRefs(module, func(ref ast.Ref) bool {
			if function := ref.String(); isOutside(function) {
				p.unblockable = errCalls(function)
			}
			return false
		})
	}
}

func (p *Program) block(call *ast.Expr) {
	operator := call.Operator()
	operands := call.Operands()
	path := dataRef("outside").Append(ast.StringTerm(operator.String()))
	p.blocked = append(p.blocked, Unknown{path: path, why: errCalls(operator.String())})
	arity := 1 // for external_data, which OPA does not know
	if builtin := ast.BuiltinMap[operator.String()]; builtin != nil {
		arity = builtin.Decl.Arity()
	}
	call.Terms = ast.NewTerm(path)
	if len(operands) > arity {
		call.Terms = ast.Equality.Expr(operands[arity], ast.NewTerm(path)).Terms
	}
}
