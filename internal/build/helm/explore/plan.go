package explore

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
)

// enqueueReleaseChanges plans the changes that may show in any object, and so belong to no single use of a value.
func (s *search) enqueueReleaseChanges(base *trial) {
	for _, change := range []Variant{longestName, versionWithPlus, s.integers()} {
		s.enqueue(urgent, attempt{base: base, change: change})
	}
}

// enqueueUses plans the changes of each value that has a use which a trial is the first to reach.
func (s *search) enqueueUses(base *trial) {
	values := s.valuesOf(base.Variant)
	for _, use := range s.unreachedUses {
		if !use.isReachedBy(base) {
			continue
		}
		for _, path := range s.pathsLike(use.pattern, values) {
			earlier := s.changedOn[reads.PathKey(path)]
			if slices.Contains(earlier, base) || base.sets(path) && valueAt(values, path) == true {
				continue
			}
			s.changedOn[reads.PathKey(path)] = append(earlier, base)
			for i, change := range s.changesAt(path, values) {
				r := rankOf(change, i, use)
				if len(earlier) > 0 {
					r++
				}
				s.plan(r, attempt{base: base, change: change}, values)
			}
			if change, ok := asInteger(path, values); ok && s.has(path, reads.TypeTested, reads.Compared) {
				s.plan(usual, attempt{base: base, change: change}, values)
			}
		}
	}
}

// plan completes an attempt from the values of its base, and enqueues it. A heavy base makes it rank later.
func (s *search) plan(r rank, a attempt, values map[string]any) {
	a.enclosing = switchesAbove(a.change, a.base.with(a.change), values)
	for _, setting := range a.change.Settings {
		a.files = append(a.files, s.filesOf(setting)...)
	}
	if s.root != nil && a.base.files == nil && a.base.Trace.Steps > 2*s.root.Trace.Steps+heavySteps {
		r += 2
	}
	s.enqueue(r, a)
}

// rankOf ranks a change by its index in the result of changesAt.
func rankOf(change Variant, index int, use valueUse) rank {
	switch {
	case use.isCopied:
		return thorough
	case change.isSwitches():
		return urgent
	case index == 0:
		return early
	case index < 3 || change.Settings[0].Kind == FromChart:
		return usual
	}
	return thorough
}
