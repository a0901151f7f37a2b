package classic

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/pattern"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

var errUnfilled = errors.New("it depends on a ${variable} that is not filled in")

func isUnfilled(text string) bool { return placeholder.In(text, placeholder.Variable) }

// isLike compares a text with one that may hold * and ?.
func isLike(wildcard, text string) answer {
	switch {
	case pattern.Wildcard(wildcard, text):
		return yes
	case isUnfilled(wildcard) || isUnfilled(text):
		return maybe(errUnfilled)
	}
	return no
}

// isAmong takes an empty list to allow everything.
func isAmong(wildcards []string, text string) answer {
	if len(wildcards) == 0 {
		return yes
	}
	return anyOf(wildcards, func(wildcard string) answer { return isLike(wildcard, text) })
}

// hasPairs allows wildcards in both keys and values.
func hasPairs(wanted, pairs map[string]string) answer {
	result := yes
	for wantedKey, wantedValue := range wanted {
		found := no
		for key, value := range pairs {
			found = found.or(isLike(wantedKey, key).and(isLike(wantedValue, value)))
		}
		result = result.and(found)
	}
	return result
}

// hasLabels allows wildcards only in matchLabels.
func hasLabels(selector *metav1.LabelSelector, labels map[string]string) answer {
	if selector == nil {
		return yes
	}
	meets := func(e metav1.LabelSelectorRequirement) answer {
		comparesUnfilled := len(e.Values) > 0 && isUnfilled(labels[e.Key])
		if comparesUnfilled || isUnfilled(e.Key) || slices.ContainsFunc(e.Values, isUnfilled) {
			return maybe(errUnfilled)
		}
		alone := metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{e}}
		return known(policy.Selects(&alone, labels))
	}
	return hasPairs(selector.MatchLabels, labels).and(allOf(selector.MatchExpressions, meets))
}
