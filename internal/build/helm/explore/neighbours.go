package explore

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

const (
	// maxNeighbours is how many of the preceding blocks each block is paired with.
	maxNeighbours = 3
	// maxOwnSettings is how many settings a variant may add to the root, and still represent a single branch.
	maxOwnSettings = 4
)

// noteBranches records a trial for each branch that it is the first to take without a new fault.
func (s *search) noteBranches(t *trial) {
	if !t.isAsGoodAs(s.root) || t.size() > s.root.size()+maxOwnSettings {
		return
	}
	for branch := range t.Trace.Taken() {
		if s.firstToTake[branch] == nil && t.hasTraceOf(branch.Head.File) {
			s.firstToTake[branch] = t
		}
	}
}

// enqueueNeighbours pairs the blocks that follow each other in a template.
// Two of them may each be right alone, and yet be indented differently, or write the same key.
func (s *search) enqueueNeighbours() {
	for _, file := range s.Templates {
		// before has the trials of the branches so far, keyed by the head that encloses them.
		before := map[*templates.Node][]*trial{}
		for _, branch := range file.Branches() {
			t := s.firstToTake[branch]
			outer := branch.Head.Condition()
			if t == nil || t == s.root {
				continue
			}
			earlier := before[outer]
			if len(earlier) == 0 && outer != nil { // the first in a block follows what precedes that block
				earlier = before[outer.Condition()]
			}
			for _, other := range earlier[max(0, len(earlier)-maxNeighbours):] {
				s.enqueuePair(other, t)
			}
			if !slices.Contains(before[outer], t) {
				before[outer] = append(before[outer], t)
			}
		}
	}
}

// enqueueBothOff pairs the switches that each take a block out of a template, however far apart those are.
// Either alone may be fine, while both together remove too much, as in a Service without a port.
func (s *search) enqueueBothOff() {
	for _, file := range s.Templates {
		var earlier []*trial
		for _, branch := range file.Branches() {
			t := s.firstToTake[branch]
			if t == nil || !branch.IsEmpty() || !s.turnsOneOff(t) || slices.Contains(earlier, t) {
				continue
			}
			for _, other := range earlier[max(0, len(earlier)-maxNeighbours):] {
				s.enqueuePair(other, t)
			}
			earlier = append(earlier, t)
		}
	}
}

// turnsOneOff reports whether a trial differs from the root by one switch that is off.
func (s *search) turnsOneOff(t *trial) bool {
	own := t.besides(s.root.Variant)
	return own.size() == 1 && own.isSwitches() && own.Settings[0].Value == false
}

func (s *search) enqueuePair(base, t *trial) {
	if added := t.besides(base.Variant); added.size() > 0 {
		s.plan(paired, attempt{base: base, change: added}, s.valuesOf(base.Variant))
	}
}
