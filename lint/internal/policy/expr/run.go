package expr

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// Run is a program on one request.
type Run struct {
	*Program
	request   *policy.Request
	inputs    map[string]any
	variables map[string]outcome
	cost      uint64
	// unknown is the first thing that the current expression has asked for in vain.
	unknown error
	// isElsewhere takes a namespace that is left open for one that the policy does not name.
	isElsewhere bool
}

type outcome struct {
	value ref.Val
	err   error
}

// Failure is an error that a cluster would meet too, such as a missing key. Any other error is a reason for NotRun.
type Failure struct {
	Cause error
	Code  string
}

func (f *Failure) Error() string { return f.Cause.Error() }

// IsNotRun reports whether there is an error which is no Failure.
func IsNotRun(err error) bool {
	var failure *Failure
	return err != nil && !errors.As(err, &failure)
}

// NotEvaluated is the Message of a Failure. Only Computed has the cause, which may quote the object.
const NotEvaluated = "an expression could not be evaluated"

// Result is what a policy answers that ends with an error. Its violation is not yet enforced.
func Result(err error) policy.Result {
	var failure *Failure
	if !errors.As(err, &failure) {
		return policy.Result{NotRun: err}
	}
	return policy.Result{Violations: []policy.Violation{{
		Message:  NotEvaluated,
		Computed: NotEvaluated + ": " + err.Error(),
		Code:     failure.Code,
	}}}
}

// On starts a run. It keeps the inputs, which are the values of the variables that do not come from the request.
func (p *Program) On(request *policy.Request, inputs map[string]any) *Run {
	return &Run{Program: p, request: request, inputs: inputs, variables: map[string]outcome{}}
}

// Unknown is the value of what cannot be known offline. If the expression fails, the policy is not run for this reason.
func (r *Run) Unknown(why error) ref.Val {
	r.unknown = cmp.Or(r.unknown, why)
	return types.WrapErr(why)
}

// SetObject gives later expressions a changed object. Variables keep the values that they have.
func (r *Run) SetObject(object policy.Object) { r.inputs["object"] = r.object(object) }

// Value evaluates one of the Spec's expressions.
func (r *Run) Value(text string) (ref.Val, error) {
	compiled, err := r.compiled()
	if err != nil {
		return nil, err
	}
	program, err := compiled[text].program()
	if err != nil {
		return nil, err
	}
	if r.cost > celconfig.RuntimeCELCostBudget {
		return nil, ErrTooCostly
	}
	outer := r.unknown
	r.unknown = nil
	defer func() { r.unknown = outer }()

	value, details, err := program.Eval(activation{r})
	if cost := details.ActualCost(); cost != nil {
		r.cost += *cost
	}
	switch {
	case err == nil:
		return value, nil
	case errors.As(err, &interpreter.EvalCancelledError{}):
		r.cost += celconfig.PerCallLimit
		return nil, ErrTooCostly
	case r.unknown != nil:
		return nil, r.unknown
	}
	return nil, r.Failure(text, err)
}

// Failure blames one of the Spec's expressions for an error.
func (r *Run) Failure(text string, cause error) error { return &Failure{cause, r.code(text)} }

func (r *Run) code(text string) string {
	compiled, _ := r.compiled() // the expression has been evaluated
	return compiled[text].code
}

func (r *Run) holds(text string) (bool, error) {
	value, err := r.Value(text)
	if _, isBool := value.(types.Bool); err == nil && !isBool {
		err = r.Failure(text, fmt.Errorf("its result is of type %s, not bool", value.Type().TypeName()))
	}
	return value == types.True, err
}

// Matches evaluates the conditions. One that is false decides, even if another has an error.
func (r *Run) Matches() (bool, error) {
	var worst error
	for _, condition := range r.spec.Conditions {
		holds, err := r.holds(condition.Expression)
		if errors.Is(err, policy.ErrOpenNamespace) {
			// A condition that only excludes some namespaces holds in any other.
			if holds, _ = r.Elsewhere().holds(condition.Expression); holds {
				continue
			}
		}
		switch {
		case err == nil && !holds:
			return false, nil
		case worst == nil || IsNotRun(err) && !IsNotRun(worst):
			worst = err
		}
	}
	return worst == nil, worst
}

// Elsewhere is a new run in which an object that leaves its namespace open lands in one that the policy does not name.
func (r *Run) Elsewhere() *Run {
	inputs := map[string]any{}
	for name, value := range r.inputs {
		if _, isOfRequest := value.(*overlay); !isOfRequest {
			inputs[name] = value
		}
	}
	other := r.On(r.request, inputs)
	other.isElsewhere = true
	return other
}

// Validate runs the conditions and the validations. The caller says whether the violations are enforced.
func (p *Program) Validate(request *policy.Request, params any) policy.Result {
	run := p.On(request, map[string]any{"params": params})
	matches, err := run.Matches()
	switch {
	case matches:
		return run.Validations()
	case IsNotRun(err):
		return run.Validations().Unless(err)
	case p.spec.IgnoreErrors:
		return policy.Result{}
	}
	return Result(err)
}

// Validations runs those alone.
func (r *Run) Validations() (result policy.Result) {
	for _, validation := range r.spec.Validations {
		switch holds, err := r.holds(validation.Expression); {
		case IsNotRun(err):
			result.NotRun = cmp.Or(result.NotRun, err)
		case err != nil && !r.spec.IgnoreErrors:
			result.Violations = append(result.Violations, Result(err).Violations...)
		case err == nil && !holds:
			result.Violations = append(result.Violations, policy.Violation{
				Message:  strings.TrimSpace(cmp.Or(validation.Message, failed(validation.Expression))),
				Computed: r.message(validation.MessageExpression),
				Code:     r.code(validation.Expression),
			})
		}
		if r.spec.FirstOnly && len(result.Violations) > 0 {
			break
		}
	}
	return result
}

func failed(text string) string {
	return "failed expression: " + strings.Join(strings.Fields(text), " ")
}

// message is empty if it cannot be computed.
func (r *Run) message(text string) string {
	if text == "" {
		return ""
	}
	value, _ := r.Value(text)
	message, _ := value.(types.String)
	return strings.TrimSpace(string(message))
}
