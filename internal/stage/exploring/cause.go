package exploring

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// onePerCause keeps one fault of each group that has the same cause: the one of highest rank and fewest changes.
func onePerCause(faults []fault) (kept []fault) {
	slices.SortStableFunc(faults, func(a, b fault) int {
		return cmp.Or(b.rank()-a.rank(), len(a.changes)-len(b.changes))
	})
	for _, f := range faults {
		if !slices.ContainsFunc(kept, f.followsFrom) {
			kept = append(kept, f)
		}
	}
	return kept
}

// rank is highest for text that cannot be read, which is nearest to its cause. Then come errors and misplaced keys.
func (f fault) rank() int {
	switch {
	case f.Rule() == finding.Syntax, f.lacksSeparator():
		return 2
	case f.Rule().Severity == finding.Error, f.FaultyPart() == finding.OfKey:
		return 1
	}
	return 0
}

// followsFrom reports whether the fault has the same cause as first, which is already being reported.
func (f fault) followsFrom(first fault) bool {
	if f.Template == nil || len(first.changes) == 0 || !f.changesAllOf(first) {
		return false
	}
	isSameTemplate := f.Template == first.Template
	isSameMessage := f.Message() == first.Message()
	switch {
	case f.Rule() == finding.HelmRender || first.Rule() == finding.HelmRender:
		// Values that get past one failure run into the next line that makes the same assumption.
		return f.Rule() == first.Rule() && (isSameMessage || isSameTemplate && len(f.changes) > len(first.changes))
	case f.copiesExample() && isSameMessage && reflect.DeepEqual(f.Setting, first.Setting):
		return true // several templates copy one example
	case !isSameTemplate:
		return false
	case len(f.changes) > len(first.changes): // more values only move the position at which the text breaks
		return f.Rule() == finding.Syntax && first.Rule() == finding.Syntax && !first.onlySwitches()
	}
	// A template that misplaces a value is broken in another way by each sample of it.
	isMisplaced := first.isStructural() && !f.onlySwitches()
	return f.Line == first.Line || isMisplaced || first.lacksSeparator() || f.isLeftEmptyBy(first)
}

// copiesExample reports whether the faulty field is a copy of a value that the chart itself suggests, key and all.
func (f fault) copiesExample() bool {
	return f.IsCopied && f.Setting != nil && f.Setting.Kind == explore.FromChart && f.Rule() != finding.Syntax
}

// isLeftEmptyBy reports whether the fault's field is null because its content is not indented enough.
// That content then shows up beside the field, as the unknown keys that other is about.
func (f fault) isLeftEmptyBy(other fault) bool {
	isBeside := strings.HasPrefix(other.Field(), strings.TrimSuffix(f.Field(), f.key()))
	return f.Rule().Name == "server/apply-dependent" && other.FaultyPart() == finding.OfKey && isBeside
}

// lacksSeparator reports whether two objects have lost the --- between them, which spoils many fields of both.
func (f fault) lacksSeparator() bool {
	return f.Rule() == finding.DuplicateKey && strings.Contains(f.Message(), `"apiVersion"`)
}

// changesAllOf reports whether the fault's variant changes every value that the other's does.
func (f fault) changesAllOf(other fault) bool {
	return !slices.ContainsFunc(other.changes, func(theirs change) bool {
		return !slices.ContainsFunc(f.changes, func(own change) bool { return slices.Equal(own.Path, theirs.Path) })
	})
}

// onlySwitches reports whether the fault's variant does nothing but turn switches on or off.
func (f fault) onlySwitches() bool {
	return !slices.ContainsFunc(f.changes, func(c change) bool { return c.Kind != explore.FromSwitch })
}
