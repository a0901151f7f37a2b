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

// Run is the evaluation of a program on one request.
type Run struct {
	*Program
	request   *policy.Request
	inputs    map[string]any
	variables map[string]outcome
	cost      uint64
	// unknown is set when the current expression first reads a value that is not known offline, and gives the reason.
	unknown error
	// inOtherNamespace is true if an open namespace counts as one that the policy does not name.
	inOtherNamespace bool
}

type outcome struct {
	value ref.Val
	err   error
}

// Failure is an error that a cluster would meet too, such as a missing key.
// Any other error of a run is a reason why the policy was not run.
type Failure struct {
	Cause error
	Code  string
}

func (f *Failure) Error() string { return f.Cause.Error() }

// IsNotRun reports whether err is a reason why a policy was not run: any error but a Failure.
func IsNotRun(err error) bool {
	var failure *Failure
	return err != nil && !errors.As(err, &failure)
}

// NotEvaluated is the Message of a Failure's violation. Only Computed has the cause, which may quote the object.
const NotEvaluated = "an expression could not be evaluated"

// ResultOf converts the error that ended a run to a policy's result. The caller decides whether it is enforced.
func ResultOf(err error) policy.Result {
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

// Start starts a run. inputs has the values of the variables that do not come from the request.
// The run keeps the map, and adds to it.
func (p *Program) Start(request *policy.Request, inputs map[string]any) *Run {
	return &Run{Program: p, request: request, inputs: inputs, variables: map[string]outcome{}}
}

// Unknown returns the CEL value for something that cannot be known offline.
// If the current expression then fails, why is the reason that the policy was not run.
func (r *Run) Unknown(why error) ref.Val {
	r.unknown = cmp.Or(r.unknown, why)
	return types.WrapErr(why)
}

// SetObject replaces the object for later expressions. Variables that were already evaluated keep their values.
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

// Failure returns a Failure of one of the Spec's expressions.
func (r *Run) Failure(text string, cause error) error {
	return &Failure{Cause: cause, Code: r.code(text)}
}

func (r *Run) code(text string) string {
	compiled, _ := r.compiled() // It has compiled, since the expression was evaluated.
	return compiled[text].code
}

func (r *Run) holds(text string) (bool, error) {
	value, err := r.Value(text)
	if _, isBool := value.(types.Bool); err == nil && !isBool {
		err = r.Failure(text, fmt.Errorf("its result is of type %s, not bool", value.Type().TypeName()))
	}
	return value == types.True, err
}

// Matches evaluates the match conditions. A false condition decides, even if another has an error.
func (r *Run) Matches() (bool, error) {
	var worst error
	for _, condition := range r.spec.Conditions {
		holds, err := r.holds(condition.Expression)
		if errors.Is(err, policy.ErrOpenNamespace) {
			// A condition that only excludes some namespaces holds in any other.
			if holds, _ = r.InOtherNamespace().holds(condition.Expression); holds {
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

// InOtherNamespace returns a new run of the same request. If the object leaves its namespace open, the new run assumes
// a namespace that the policy does not name.
func (r *Run) InOtherNamespace() *Run {
	inputs := map[string]any{}
	for name, value := range r.inputs {
		if _, isOfRequest := value.(*overlay); !isOfRequest {
			inputs[name] = value
		}
	}
	other := r.Start(r.request, inputs)
	other.inOtherNamespace = true
	return other
}

// Validate runs the conditions and the validations. The caller decides whether the violations are enforced.
func (p *Program) Validate(request *policy.Request, params any) policy.Result {
	run := p.Start(request, map[string]any{"params": params})
	matches, err := run.Matches()
	switch {
	case matches:
		return run.Validations()
	case IsNotRun(err):
		return run.Validations().Unless(err)
	case p.spec.IgnoreErrors:
		return policy.Result{}
	}
	return ResultOf(err)
}

// Validations runs the validations, without the match conditions.
func (r *Run) Validations() (result policy.Result) {
	for _, validation := range r.spec.Validations {
		switch holds, err := r.holds(validation.Expression); {
		case IsNotRun(err):
			result.NotRun = cmp.Or(result.NotRun, err)
		case err != nil && !r.spec.IgnoreErrors:
			result.Violations = append(result.Violations, ResultOf(err).Violations...)
		case err == nil && !holds:
			result.Violations = append(result.Violations, policy.Violation{
				Message:  strings.TrimSpace(cmp.Or(validation.Message, defaultMessage(validation.Expression))),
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

func defaultMessage(text string) string {
	return "failed expression: " + strings.Join(strings.Fields(text), " ")
}

// message evaluates a messageExpression. It returns "" if there is none, or if it fails.
func (r *Run) message(text string) string {
	if text == "" {
		return ""
	}
	value, _ := r.Value(text)
	message, _ := value.(types.String)
	return strings.TrimSpace(string(message))
}
