package show

import (
	"errors"
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/base/wildcard"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// Names returns the names of the units, as they are shown.
func Names(units []*unit.Unit) (names []string) {
	for _, u := range units {
		names = append(names, displayName(u))
	}
	return names
}

// Choose splits the units into those whose names match one of the patterns and the others, keeping their order.
// It returns an error for each pattern that matches no deployed unit.
func Choose(units []*unit.Unit, patterns []string) (chosen, others []*unit.Unit, _ error) {
	names := Names(unit.Deployed(units))
	var matchers []func(string) bool
	var errs []error
	for _, pattern := range patterns {
		matches := wildcard.Stars(pattern)
		if !slices.ContainsFunc(names, matches) {
			errs = append(errs, unmatched(pattern, names))
		}
		matchers = append(matchers, matches)
	}
	for _, u := range units {
		name := displayName(u)
		matchesName := func(matches func(string) bool) bool { return matches(name) }
		if !u.Undeployed && slices.ContainsFunc(matchers, matchesName) {
			chosen = append(chosen, u)
		} else {
			others = append(others, u)
		}
	}
	return chosen, others, errors.Join(errs...)
}

func unmatched(pattern string, names []string) error {
	if len(names) == 0 {
		return fmt.Errorf("no unit matches %q, since the input has none", pattern)
	}
	return fmt.Errorf("no unit matches %q; %s", pattern, suggest.Question(suggest.Closest(pattern, names)))
}
