package classic

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/pattern"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

var errTooLong = errors.New("it has a wildcard that takes too many steps")

// isUnfilled reports whether a text has a ${variable}. Unlike expr.Unfilled, which reads code, it counts any "${".
func isUnfilled(text string) bool { return placeholder.In(text, placeholder.Variable) }

// matchesWildcard matches a text against a wildcard with * and ?.
func matchesWildcard(wildcard, text string) policy.Answer {
	switch {
	case int64(len(wildcard))*int64(len(text)) > pattern.MaxSteps:
		return policy.Maybe(errTooLong)
	case pattern.Wildcard(wildcard, text):
		return policy.Yes
	case isUnfilled(wildcard) || isUnfilled(text):
		return policy.Maybe(policy.ErrUnfilled)
	}
	return policy.No
}

// matchesAnyWildcard matches a text against a list of wildcards. An empty list matches everything.
func matchesAnyWildcard(wildcards []string, text string) policy.Answer {
	if len(wildcards) == 0 {
		return policy.Yes
	}
	return policy.AnyOf(wildcards, func(wildcard string) policy.Answer { return matchesWildcard(wildcard, text) })
}

// hasPairs decides whether each wanted key and value is among the pairs. Both may have wildcards.
func hasPairs(wanted, pairs map[string]string) policy.Answer {
	result := policy.Yes
	for wantedKey, wantedValue := range wanted {
		found := policy.No
		for key, value := range pairs {
			found = found.Or(matchesWildcard(wantedKey, key).And(matchesWildcard(wantedValue, value)))
		}
		result = result.And(found)
	}
	return result
}

// hasLabels applies a label selector as Kyverno does, which allows wildcards in matchLabels.
func hasLabels(selector *metav1.LabelSelector, labels map[string]string) policy.Answer {
	if selector == nil {
		return policy.Yes
	}
	meets := func(e metav1.LabelSelectorRequirement) policy.Answer {
		comparesUnfilled := len(e.Values) > 0 && isUnfilled(labels[e.Key])
		if comparesUnfilled || isUnfilled(e.Key) || slices.ContainsFunc(e.Values, isUnfilled) {
			return policy.Maybe(policy.ErrUnfilled)
		}
		alone := metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{e}}
		return policy.Known(policy.Selects(&alone, labels))
	}
	return hasPairs(selector.MatchLabels, labels).And(policy.AllOf(selector.MatchExpressions, meets))
}
