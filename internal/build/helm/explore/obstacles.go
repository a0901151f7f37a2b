package explore

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
)

const (
	// maxObstacleTrials and obstacleSteps bound the work on one variant that does not finish.
	maxObstacleTrials = 32
	obstacleSteps     = 4_000_000
	// maxWorkarounds bounds the changes that are tried against one obstacle.
	maxWorkarounds = 8
)

// getPastObstacles supplies the values that the chart requires one by one, and looks for a way around a template
// that fails. It returns the given trial and the new ones. The last of them got furthest.
func (s *search) getPastObstacles(t *trial) []*trial {
	var others []*trial
	seen := map[string]bool{t.obstacle(): true}
	steps := 0
	changes := s.workaroundsFor(t)
	for len(changes) > 0 && len(others) < maxObstacleTrials && steps < obstacleSteps {
		next := s.try(t.with(changes[0]))
		changes = changes[1:]
		steps += next.Trace.Steps
		if next.finished() || !seen[next.obstacle()] && gotFurther(next, t) {
			seen[next.obstacle()] = true
			changes = s.workaroundsFor(next)
			t, next = next, t
		}
		others = append(others, next)
	}
	return append(others, t)
}

// gotFurther compares two trials that did not finish. Templates run only once the schemas accept the values.
func gotFurther(t, than *trial) bool {
	return t.Failure != nil || len(t.Violations) > 0 && len(t.Violations) < len(than.Violations)
}

// workaroundsFor returns changes that may let a trial finish. They leave alone the values that the trial sets.
func (s *search) workaroundsFor(t *trial) (workarounds []Variant) {
	if t.finished() {
		return nil
	}
	values := s.valuesOf(t.Variant)
	for _, paths := range s.suspectsOf(t, values) {
		var operands [][]Variant
		for _, path := range paths {
			if changes := s.changesAt(path, values); len(changes) > 0 && !t.sets(path) && len(operands) < maxOperands {
				operands = append(operands, changes)
				workarounds = append(workarounds, changes[0])
			}
		}
		if len(operands) > 1 {
			workarounds = append(workarounds, firstOfEach(operands))
		}
	}
	return workarounds[:min(len(workarounds), maxWorkarounds)]
}

// suspectsOf lists the paths of the values that may have stopped a trial, in groups, the nearest to the failure first.
func (s *search) suspectsOf(t *trial, values map[string]any) (groups [][][]string) {
	if t.Failure == nil {
		var paths [][]string
		for _, violation := range t.Violations {
			if path, ok := pathOfViolation(violation.Path, values); ok {
				paths = append(paths, path)
			}
		}
		return [][][]string{paths}
	}
	groups = append(groups, switchesOfText(t.Failure.Text, values))
	for _, caller := range t.Failure.Callers {
		// Of the values in an action or its message, only one that is still empty can be what is missing.
		isGiven := func(path []string) bool { return !isEmpty(valueAt(values, path)) }
		groups = append(groups, slices.DeleteFunc(s.pathsAt(caller, values), isGiven))
		for head := caller.Condition(); head != nil; head = head.Condition() {
			groups = append(groups, s.pathsAt(head, values))
		}
	}
	return groups
}

// switchesOfText finds the values that a text for tpl may have come from.
// It lists the "enabled" switches that are on above them, the nearest first.
func switchesOfText(text string, values map[string]any) (paths [][]string) {
	if text == "" {
		return nil
	}
	unfolded := func(text string) string { return strings.Join(strings.Fields(text), " ") } // toYaml folds long lines
	text = unfolded(text)
	for _, value := range reads.TextsOf(values) {
		if !strings.Contains(text, unfolded(value.Text)) {
			continue
		}
		for size := len(value.Path) - 1; size > 0; size-- {
			if path := below(value.Path[:size], "enabled"); valueAt(values, path) == true {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// pathOfViolation replaces the indexes in a violation's path with listItem.
// It is not ok for a path into any item but the first.
func pathOfViolation(keys []string, values map[string]any) (path []string, ok bool) {
	for _, key := range keys {
		if _, isList := valueAt(values, path).([]any); isList {
			if key != "0" {
				return nil, false
			}
			key = listItem
		}
		path = append(path, key)
	}
	return path, len(path) > 0
}
