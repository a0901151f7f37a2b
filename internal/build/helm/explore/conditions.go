package explore

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// These bound the combinations for one condition.
const (
	maxOperands     = 6
	maxAlternatives = 3
	maxCombinations = 24
)

// enqueueConditions plans combinations of changes for each condition that a trial is the first to reach.
func (s *search) enqueueConditions(base *trial) {
	values := s.valuesOf(base.Variant)
	s.unreachedHeads = slices.DeleteFunc(s.unreachedHeads, func(head *templates.Node) bool {
		if !base.Trace.Reached(head) || !base.hasTraceOf(head.File) {
			return false
		}
		target := templates.Branch{Head: head}
		target.Else = base.Trace.Took(target)
		for _, change := range combinations(s.operandsOf(head, base, values)) {
			if change.size() == 2 && change.isSwitches() { // tried even if both branches have been taken
				s.plan(early, attempt{base: base, change: change}, values)
			} else {
				s.plan(usual, attempt{base: base, change: change, target: target}, values)
			}
		}
		s.enqueueIntegers(head, base, values)
		return true
	})
}

// enqueueIntegers passes each number that a condition compares as --set does, together with each of the condition's
// switches flipped. Without the switch, an and or an or may stop before it gets to the number.
func (s *search) enqueueIntegers(head *templates.Node, base *trial, values map[string]any) {
	paths := s.pathsAt(head, values)
	paths = paths[:min(len(paths), maxOperands)]
	for _, path := range paths {
		integer, ok := asInteger(path, values)
		if !ok || !s.has(path, reads.TypeTested, reads.Compared) {
			continue
		}
		for _, other := range paths {
			if on, isSwitch := valueAt(values, other).(bool); isSwitch && !base.sets(other) {
				flipped := variantOf(settingIn(values, other, !on, FromSwitch))
				s.plan(usual, attempt{base: base, change: integer.with(flipped)}, values)
			}
		}
	}
}

// operandsOf returns the possible changes for each value in a condition.
// It skips the values that the base sets, since those may be what leads to the condition.
func (s *search) operandsOf(head *templates.Node, base *trial, values map[string]any) (operands [][]Variant) {
	for _, path := range s.pathsAt(head, values) {
		if base.sets(path) || len(operands) == maxOperands {
			continue
		}
		changes := s.changesAt(path, values)
		if s.has(path, reads.Compared) {
			changes = changes[:min(len(changes), maxAlternatives)]
		} else if empty, ok := s.emptied(path, values, head); ok {
			changes = []Variant{empty}
		} else {
			changes = changes[:min(len(changes), 1)]
		}
		if len(changes) > 0 {
			operands = append(operands, changes)
		}
	}
	return operands
}

// combinations changes each operand alone, then each two, and so on. If they are too many, the last one changes all.
func combinations(operands [][]Variant) (all []Variant) {
	type partial struct {
		Variant
		// next is the first operand that may still be added.
		next int
	}
	for queue := []partial{{}}; len(queue) > 0; queue = queue[1:] {
		for i := queue[0].next; i < len(operands); i++ {
			for _, change := range operands[i] {
				if len(all) == maxCombinations {
					return append(all, firstOfEach(operands))
				}
				all = append(all, combined(queue[0].Variant, change))
				queue = append(queue, partial{all[len(all)-1], i + 1})
			}
		}
	}
	return all
}

func firstOfEach(operands [][]Variant) (all Variant) {
	for _, changes := range operands {
		all = combined(all, changes[0])
	}
	return all
}

// combined adds a change to other changes. If both change items of the same list, it keeps both edits of that list.
func combined(others, change Variant) Variant {
	change.Settings = slices.Clone(change.Settings)
	for i, s := range change.Settings {
		if at, isSet := slices.BinarySearchFunc(others.Settings, s, byPath); isSet && s.inList != nil {
			change.Settings[i].Value = replaced(others.Settings[at].Value, s.inList, valueAt(s.Value, s.inList))
		}
	}
	return others.with(change)
}
