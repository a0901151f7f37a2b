package classic

import (
	"cmp"
	"errors"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/lint/internal/kyverno/pattern"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/podsecurity"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// checkPatterns accepts an object that fits one of the patterns. It reports the failure that lies deepest.
func checkPatterns(written []any, message string) checker {
	compile := sync.OnceValues(func() ([]*pattern.Pattern, error) { return compilePatterns(written) })
	return func(r *policy.Request, _ []podsecurity.Exclusion) outcome {
		patterns, err := compile()
		if err != nil {
			return notRun(err)
		}
		var deepest pattern.Result
		var doubt string
		hasFailed := false
		for _, p := range patterns {
			result := p.Match(r.Object())
			if result.NotRun != nil {
				return notRun(result.NotRun)
			}
			switch result.Verdict {
			case pattern.Pass:
				return outcome{isApplied: yes}
			case pattern.Fail:
				if !hasFailed || strings.Count(result.Path, "/") > strings.Count(deepest.Path, "/") {
					deepest = result
				}
				hasFailed = true
				doubt = cmp.Or(doubt, result.Doubt)
			}
		}
		if !hasFailed {
			return outcome{}
		}
		return applied(policy.Violation{
			Message: cmp.Or(message, "the pattern fails at "+deepest.Path),
			Field:   deepest.Field,
			Doubt:   doubt,
		})
	}
}

func compilePatterns(written []any) (patterns []*pattern.Pattern, err error) {
	switch text := asJSON(written); {
	case strings.Contains(text, "{{"):
		return nil, errors.New("it needs JMESPath, for a variable in its pattern")
	case isUnfilled(text):
		return nil, errUnfilled
	}
	patterns = make([]*pattern.Pattern, len(written))
	for i := range written {
		if patterns[i], err = pattern.Compile(written[i]); err != nil {
			return nil, err
		}
	}
	return patterns, nil
}

func checkPodSecurity(standard podsecurity.Rule, message string) checker {
	if isUnfilled(asJSON(standard)) {
		return cannotRun(errUnfilled)
	}
	return func(r *policy.Request, excluded []podsecurity.Exclusion) outcome {
		faults, err := standard.Check(r.Object(), excluded...)
		if err != nil {
			return notRun(err)
		}
		var violations []policy.Violation
		for _, fault := range faults {
			if message != "" {
				fault.Message = strings.TrimSuffix(message, ".") + ": " + fault.Message
			}
			violations = append(violations, policy.Violation{Message: fault.Message, Field: fault.Field})
		}
		return applied(violations...)
	}
}

func applied(violations ...policy.Violation) outcome {
	return outcome{Result: policy.Result{Violations: violations}, isApplied: yes}
}
