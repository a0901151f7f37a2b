package rego

import (
	"errors"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Work is counted in bytes of the values that an evaluation handles, so that one limit bounds both time and memory.
const (
	stepCost  = 160
	valueCost = 16
	maxWork   = 400_000 * stepCost
	// workPerObject is added to the budget for each object of the inventory that the program reads.
	workPerObject = 200 * stepCost
	// maxText is the longest string allowed. No Kubernetes object is that large.
	maxText = 4 << 20
)

var (
	errTooLong  = errors.New("its Rego takes too many steps")
	errTimeZone = errors.New("its Rego needs a time zone")
)

// multiplying lists the functions whose result can be as large as the product of two arguments.
var multiplying = []string{
	"concat", "replace", "regex.replace", "sprintf", "strings.replace_n",
	"json.marshal_with_options", "net.cidr_contains_matches",
}

// widePadding matches a verb of sprintf that pads to a huge or a computed width.
var widePadding = lazy.Regexp(`%[^a-zA-Z%]*(\d{4}|\*)`)

// stop is the value that a tracer panics with. OPA gives a tracer no other way to prevent the call that comes next.
type stop struct{ why error }

// budget limits the work of one evaluation. It is both the evaluation's tracer and its topdown.Cancel.
type budget struct{ left int }

func (b *budget) spend(work int) {
	b.left -= work
	if b.left < 0 {
		panic(stop{errTooLong})
	}
}

// Cancelled is called in each iteration of the built-in functions that loop, such as numbers.range.
func (b *budget) Cancelled() bool {
	b.spend(stepCost)
	return false
}

func (*budget) Cancel()                     {}
func (*budget) Enabled() bool               { return true }
func (*budget) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

// TraceEvent charges for a step, and before a call for its arguments.
func (b *budget) TraceEvent(event topdown.Event) {
	b.spend(stepCost)
	expr, isExpr := event.Node.(*ast.Expr)
	if event.Op != topdown.EvalOp || !isExpr || !expr.IsCall() {
		return
	}
	var largest, second int
	for _, operand := range expr.Operands() {
		if _, isRef := operand.Value.(ast.Ref); !isRef {
			before := b.left
			b.spendOnOperand(operand, &event)
			size := before - b.left
			second = max(second, min(largest, size))
			largest = max(largest, size)
		}
	}
	if operator := expr.Operator(); !expr.IsEquality() && !operator.HasPrefix(ast.DefaultRootRef) {
		b.checkBuiltin(operator.String(), &event, expr, largest, second)
	}
}

// checkBuiltin charges for a call of a built-in function. largest and second are the sizes of its largest arguments.
func (b *budget) checkBuiltin(function string, event *topdown.Event, call *ast.Expr, largest, second int) {
	if slices.Contains(multiplying, function) {
		b.spend(largest * second / valueCost)
	}
	if function == ast.JSONPatch.Name {
		// Each copy can double the document.
		copies := strings.Count(event.Plug(call.Operand(1)).String(), `"copy"`)
		b.spend(largest << min(copies, 30))
	}
	if len(call.Operands()) == 0 {
		return
	}
	switch first := event.Plug(call.Operand(0)).Value.(type) {
	case ast.String:
		if function == ast.Sprintf.Name && widePadding().MatchString(string(first)) {
			panic(stop{errTooLong})
		}
	case *ast.Array:
		// A time may come with its zone, whose rules would be read from the disk.
		if strings.HasPrefix(function, "time.") && first.Len() > 1 && !isUTC(first.Elem(1).Value) {
			panic(stop{errTimeZone})
		}
	}
}

func isUTC(zone ast.Value) bool { return zone == ast.String("UTC") || zone == ast.String("") }

// spendOnOperand charges for an operand. It fills in one variable at a time, since all at once could be too large.
func (b *budget) spendOnOperand(operand *ast.Term, event *topdown.Event) {
	b.spendOn(operand)
	if !operand.IsGround() {
		ast.WalkTerms(operand, func(term *ast.Term) bool {
			if _, isVariable := term.Value.(ast.Var); isVariable {
				b.spendOn(event.Plug(term))
			}
			return ast.IsComprehension(term.Value)
		})
	}
}

// spendOn charges for a value as if it shared no parts, since comparing or printing it visits each again.
func (b *budget) spendOn(term *ast.Term) {
	b.spend(valueCost)
	switch value := term.Value.(type) {
	case ast.String:
		b.spendOnText(len(value))
	case ast.Number:
		b.spendOnText(len(value) * len(value)) // Multiplying and printing are quadratic in the digits.
	case *ast.Array:
		value.Foreach(b.spendOn)
	case ast.Set:
		value.Foreach(b.spendOn)
	case ast.Object:
		value.Foreach(func(key, field *ast.Term) {
			b.spendOn(key)
			b.spendOn(field)
		})
	}
}

func (b *budget) spendOnText(size int) {
	if size > maxText {
		panic(stop{errTooLong})
	}
	b.spend(size)
}
