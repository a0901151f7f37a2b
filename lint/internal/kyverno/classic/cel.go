package classic

import (
	"cmp"
	"errors"
	"fmt"

	registration "k8s.io/api/admissionregistration/v1"

	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/podsecurity"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

var errCondition = errors.New("it has a match condition that cannot be evaluated")

// meetsConditions evaluates the conditions of a program, which may be nil.
func meetsConditions(program *expr.Program, r *policy.Request, params any) policy.Answer {
	if program == nil {
		return policy.Yes
	}
	switch holds, err := program.Start(r, map[string]any{"params": params}).Matches(); {
	case expr.IsNotRun(err):
		return policy.Maybe(err)
	case err != nil:
		return policy.Maybe(errCondition) // the cause may quote the object
	default:
		return policy.Known(holds)
	}
}

// checkCEL returns a checker that runs the expressions once for each parameter, and stops at the first failure.
func checkCEL(spec celSpec, preconditions []registration.MatchCondition, message string) checker {
	program := expr.New(expr.Spec{
		Conditions: preconditions,
		Variables:  spec.Variables,
		Validations: mapSlice(spec.Expressions, func(v registration.Validation) registration.Validation {
			v.Message = cmp.Or(v.Message, message)
			return v
		}),
		FirstOnly:   true,
		Environment: expr.Lenient,
	})
	return func(r *policy.Request, _ []podsecurity.Exclusion) outcome {
		parameters, err := spec.parameters(r)
		if err != nil {
			return notRun(err)
		}
		for _, params := range parameters {
			result := program.Validate(r, params)
			for i := range result.Violations {
				result.Violations[i].ReadsSecret = spec.ParamKind != nil && spec.ParamKind.Kind == "Secret"
			}
			if len(result.Violations) > 0 || result.NotRun != nil {
				return outcome{Result: result, isApplied: meetsConditions(program, r, params)}
			}
			// Kyverno skips the whole rule as soon as one parameter does not meet the preconditions.
			if isMet := meetsConditions(program, r, params); isMet != policy.Yes {
				return outcome{isApplied: isMet}
			}
		}
		return applied()
	}
}

// parameters returns the objects that paramRef selects, or a single nil for a rule that takes none.
func (s celSpec) parameters(r *policy.Request) (parameters []any, err error) {
	if s.ParamKind == nil || s.ParamRef == nil {
		return []any{nil}, nil
	}
	found, err := stored.Parameters(r.Cluster, s.ParamKind, s.ParamRef, r.Namespace)
	isOfGuessedNamespace := func(e *index.Entry) bool { return e.ScopedNamespace() != "" && s.ParamRef.Namespace == "" }
	switch {
	case err != nil:
		return nil, fmt.Errorf("it cannot look up its parameters: %w", err)
	case len(found) == 0:
		return nil, fmt.Errorf("it takes its parameters from a %s that is not in the input", s.ParamKind.Kind)
	case !r.NamespaceKnown && isOfGuessedNamespace(found[0]):
		return nil, policy.ErrOpenNamespace
	}
	for _, e := range found {
		if yamlnode.CountPlaceholders(e.Object().Node, placeholder.Variable|placeholder.Encrypted) > 0 {
			return nil, errors.New("it has parameters with a value that is filled in later")
		}
		parameters = append(parameters, stored.Content(r.Cluster, e))
	}
	return parameters, nil
}
