package explore

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
)

// passedAttempt is an attempt that changed the output and showed no fault.
type passedAttempt struct {
	attempt
	result *trial
}

func (p passedAttempt) addsOutput() bool { return p.result.Trace.Bytes > p.base.Trace.Bytes }

// tryTogether turns on as many switches as work together. One rendering then tests each pair that shares an object.
// That variant has most of the chart's objects, so it is also the base for the changes that affect all of them.
func (s *search) tryTogether() {
	if s.root == nil {
		return
	}
	var adding []Variant
	var others []attempt
	for _, p := range s.passed {
		if p.change.isSwitches() && p.addsOutput() && s.onlyTurnsOn(p.result) {
			adding = append(adding, p.result.Variant)
		} else if len(p.change.Settings) == 1 {
			others = append(others, p.attempt)
		}
	}
	all := s.join(s.root, adding, s.steps.Load()+joiningSteps)
	s.enqueueReleaseChanges(all)
	s.enqueueAlternatives(all)

	// A value may break only in an object that a switch adds. So retry the values whose objects are not all known.
	var first []attempt
	planned := map[string]bool{}
	for _, a := range others {
		path := a.change.Settings[0].Path
		if !planned[reads.PathKey(path)] && (a.change.isSwitches() || s.isUsedInDefinition(path)) {
			planned[reads.PathKey(path)] = true
			first = append(first, attempt{base: all, change: a.change})
		}
	}
	s.waiting[thorough] = append(first, s.waiting[thorough]...)
}

// enqueueAlternatives tries longestName and versionWithPlus in the blocks that all switches together leave out,
// such as an else, or the block for another mode.
func (s *search) enqueueAlternatives(all *trial) {
	values := s.valuesOf(s.root.Variant)
	planned := map[*trial]bool{s.root: true}
	for _, file := range s.Templates {
		for _, branch := range file.Branches() {
			t := s.firstToTake[branch]
			if t == nil || planned[t] || branch.IsEmpty() || all.Trace.Took(branch) || !s.onlyChooses(t) {
				continue
			}
			planned[t] = true
			s.plan(usual, attempt{base: s.root, change: t.with(longestName, versionWithPlus)}, values)
		}
	}
}

// onlyChooses reports whether a trial adds nothing to the root but switches, and words that templates compare with.
func (s *search) onlyChooses(t *trial) bool {
	return !slices.ContainsFunc(t.besides(s.root.Variant).Settings, func(setting Setting) bool {
		isCompared := setting.Kind == FromChart && s.has(setting.Path, reads.Compared)
		return setting.Kind != FromSwitch && !isCompared
	})
}

// onlyTurnsOn reports whether a trial has all of the root's settings, and no others but switches that are on.
func (s *search) onlyTurnsOn(t *trial) bool {
	isOther := func(setting Setting) bool { return setting.Value != true && !s.root.sets(setting.Path) }
	return t.with(s.root.Variant).key() == t.key() && !slices.ContainsFunc(t.Settings, isOther)
}

// joiningSteps bounds the search for switches that go together.
const joiningSteps = 4_000_000

// join adds changes to a base. By bisection, it leaves out those that cause a fault or a refusal.
func (s *search) join(base *trial, changes []Variant, limit int64) *trial {
	if len(changes) == 0 || !s.isWithin(limit) {
		return base
	}
	t := s.try(base.with(changes...))
	s.learn(t)
	switch half := len(changes) / 2; {
	case t.isAsGoodAs(base):
		return t
	case half > 0:
		return s.join(s.join(base, changes[:half], limit), changes[half:], limit)
	}
	return base
}

// isUsedInDefinition reports whether a named template uses a value.
// The value's uses then show only some of the objects that it gets into.
func (c Chart) isUsedInDefinition(path []string) bool {
	return slices.ContainsFunc(c.Reads.Values.At(path), func(v *reads.Value) bool {
		return slices.ContainsFunc(v.Uses, func(use reads.Use) bool { return use.Node != use.Via })
	})
}
