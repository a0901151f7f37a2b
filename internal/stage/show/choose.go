package show

import (
	"errors"
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/base/wildcard"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// Names are those of some units.
func Names(units []*unit.Unit) (names []string) {
	for _, u := range units {
		names = append(names, Name(u))
	}
	return names
}

// Choose parts the units into those whose names match one of some patterns and the others, each in their order.
// It refuses a pattern that matches no unit which is deployed.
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
		name := Name(u)
		if !u.Undeployed && slices.ContainsFunc(matchers, func(matches func(string) bool) bool { return matches(name) }) {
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
