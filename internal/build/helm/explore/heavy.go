package explore

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

const (
	// heavySteps is the cost from which a template is worth turning off, such as one for a folder of dashboards.
	heavySteps = 20_000
	// maxSwitchesPerTemplate bounds the switches that are tried to turn one off.
	maxSwitchesPerTemplate = 4
)

// withoutHeavyTemplates turns off the templates that take most of a trial's work, so that other values are cheap
// to try. It returns the given trial and the new ones. The last of them takes the least work.
func (s *search) withoutHeavyTemplates(t *trial) []*trial {
	var others []*trial
	for _, file := range s.Templates {
		steps := t.Trace.StepsOf(file)
		if !t.finished() || steps < max(heavySteps, t.Trace.Steps/8) {
			continue
		}
		for _, off := range s.switchesOf(file, t) {
			next := s.try(t.with(off))
			if next.isAsGoodAs(t) && next.Trace.StepsOf(file) < steps/2 {
				others = append(others, t)
				t = next
				s.heavyOff = s.heavyOff.with(off)
				break
			}
			others = append(others, next)
		}
	}
	return append(others, t)
}

// turnsOffHeavy reports whether a part of a variant is only there to turn off a heavy template.
func (s *search) turnsOffHeavy(part Variant) bool {
	return part.isSwitches() && s.heavyOff.sets(part.Settings[0].Path)
}

// switchesOf returns a change that turns off each of a few switches in a file's conditions, shortest path first.
func (s *search) switchesOf(file *templates.File, t *trial) (changes []Variant) {
	values := s.valuesOf(t.Variant)
	var paths [][]string
	for _, branch := range file.Branches() {
		if !branch.Else && t.Trace.Took(branch) {
			paths = append(paths, s.pathsAt(branch.Head, values)...)
		}
	}
	slices.SortStableFunc(paths, func(a, b []string) int { return len(a) - len(b) })
	planned := t.Variant
	for _, path := range paths {
		if valueAt(values, path) == true && !planned.sets(path) && len(changes) < maxSwitchesPerTemplate {
			off := variantOf(settingIn(values, path, false, FromSwitch))
			changes = append(changes, off)
			planned = planned.with(off)
		}
	}
	return changes
}
