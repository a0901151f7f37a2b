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

func isUnfilled(text string) bool { return placeholder.In(text, placeholder.Variable) }

// isLike compares a text with one that may hold * and ?.
func isLike(wildcard, text string) policy.Answer {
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

// isAmong takes an empty list to allow everything.
func isAmong(wildcards []string, text string) policy.Answer {
	if len(wildcards) == 0 {
		return policy.Yes
	}
	return policy.AnyOf(wildcards, func(wildcard string) policy.Answer { return isLike(wildcard, text) })
}

// hasPairs allows wildcards in both keys and values.
func hasPairs(wanted, pairs map[string]string) policy.Answer {
	result := policy.Yes
	for wantedKey, wantedValue := range wanted {
		found := policy.No
		for key, value := range pairs {
			found = found.Or(isLike(wantedKey, key).And(isLike(wantedValue, value)))
		}
		result = result.And(found)
	}
	return result
}

// hasLabels allows wildcards only in matchLabels.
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
