package classic

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/lint/internal/kyverno/pattern"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/podsecurity"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// checkPatterns returns a checker that accepts an object if it matches one of the patterns.
func checkPatterns(written []any, message string, ignoresErrors bool) checker {
	compile := sync.OnceValues(func() ([]*pattern.Pattern, error) { return compilePatterns(written) })
	return func(r *policy.Request, _ []podsecurity.Exclusion) outcome {
		patterns, err := compile()
		if err != nil {
			return notRun(err)
		}
		var failures []pattern.Result
		for i, p := range patterns {
			if r.Namespace != "" && !r.NamespaceKnown && hasPath(written[i], "metadata", "namespace") {
				err = policy.ErrOpenNamespace
				continue
			}
			result := p.Match(r.Object())
			err = cmp.Or(err, result.NotRun)
			switch result.Verdict {
			case pattern.Pass:
				return applied()
			case pattern.Fail:
				if result.IsError && ignoresErrors {
					result.Caveat = "an anchor's key is absent, so Kyverno gives an error, which the policy ignores"
				}
				failures = append(failures, result)
			}
		}
		switch {
		case err != nil:
			return notRun(err)
		case len(failures) == 0:
			return outcome{}
		}
		return applied(violationOf(failures, message))
	}
}

// violationOf reports the deepest failure, since the object comes closest to that pattern.
func violationOf(failures []pattern.Result, message string) policy.Violation {
	deepest := slices.MaxFunc(failures, func(a, b pattern.Result) int {
		return strings.Count(a.Path, "/") - strings.Count(b.Path, "/")
	})
	violation := policy.Violation{Message: cmp.Or(message, "the pattern fails at "+deepest.Path), Field: deepest.Field}
	for _, failure := range failures {
		violation.Caveat = cmp.Or(violation.Caveat, failure.Caveat)
	}
	return violation
}

// hasPath reports whether a pattern has these keys one below the other, with or without anchors.
func hasPath(written any, keys ...string) bool {
	fields, _ := written.(map[string]any)
	for key, value := range fields {
		if key == keys[0] || strings.HasSuffix(key, "("+keys[0]+")") {
			if len(keys) == 1 || hasPath(value, keys[1:]...) {
				return true
			}
		}
	}
	return false
}

func compilePatterns(written []any) (patterns []*pattern.Pattern, err error) {
	switch text := asJSON(written); {
	case strings.Contains(text, "{{"):
		return nil, errors.New("it needs JMESPath, for a variable in its pattern")
	case isUnfilled(text):
		return nil, policy.ErrUnfilled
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
		return cannotRun(policy.ErrUnfilled)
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
	return outcome{Result: policy.Result{Violations: violations}, isApplied: policy.Yes}
}
