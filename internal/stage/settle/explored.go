package settle

import (
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
)

// explored makes an outcome of each finding that exploring has made.
// None has a fix, which would be tried only on the run's own units.
func (in Input) explored() (outcomes []stage.Outcome) {
	// Of the charts that share a faulty line, such as one and its parent, the first is reported.
	simplestFirst := func(a, b stage.Explored) int { return bySize(a.Variant, b.Variant) }
	for _, e := range slices.SortedStableFunc(slices.Values(in.Exploration.Findings), simplestFirst) {
		outcomes = append(outcomes, stage.Outcome{
			Unit:      e.Unit,
			Findings:  []finding.Finding{e.WithFix(finding.Fix{})},
			Variant:   &e.Variant,
			IsCounted: true, // objects are counted as without exploring
		})
	}
	return outcomes
}

func bySize(a, b finding.Variant) int { return len(a.Values) - len(b.Values) }

// faultyLine is what an explored finding may share with another, although their objects and their values differ.
type faultyLine struct{ rule, line string }

// lines has the entry's own, and that of the template which writes its field.
func (e *entry) lines() []faultyLine {
	lines := []faultyLine{{e.Rule().Name, e.location.String()}}
	if written := e.location.Templates; len(written) > 0 {
		lines = append(lines, faultyLine{e.Rule().Name, finding.LocationOf(written[len(written)-1]).String()})
	}
	return lines
}

// withoutExploredRepeats drops an explored finding whose line has one of that rule already.
// The explored entries come last.
func withoutExploredRepeats(entries []*entry) []*entry {
	if !slices.ContainsFunc(entries, (*entry).isExplored) {
		return entries
	}
	isSaid := map[faultyLine]bool{}
	return slices.DeleteFunc(entries, func(e *entry) bool {
		lines := e.lines()
		if e.isExplored() && isSaid[lines[0]] {
			return true
		}
		for _, line := range lines {
			isSaid[line] = isSaid[line] || e.severity != finding.Off
		}
		return false
	})
}

func (e *entry) isExplored() bool { return e.variant != nil }

// minOfOneName is how many findings of a chart's long name, or of its version, are folded.
// Fewer are folded only if they object to the very same text.
const minOfOneName = 4

var lengthLimit = lazy.Regexp(`than \d+`)

// onePerNameOrVersion lets one stand for the many fields that a release's name or version spoils in the same way.
// They mostly come from one named template, and are mended there.
func onePerNameOrVersion(entries []*entry) []*entry {
	type cause struct {
		rule                        *finding.Rule
		severity                    finding.Severity
		chart, name, version, limit string
	}
	ofRelease := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return !e.isExplored() || e.variant.ReleaseName == "" && e.variant.ChartVersion == ""
	})
	isFolded := map[*entry]bool{}
	for _, alike := range group.By(ofRelease, func(e *entry) cause {
		v, limit := e.variant, lengthLimit().FindString(e.Message())
		return cause{e.Rule(), e.severity, v.Chart, v.ReleaseName, v.ChartVersion, limit}
	}) {
		if len(alike) >= minOfOneName {
			foldIntoSimplest(alike, isFolded)
			continue
		}
		for _, same := range group.By(alike, (*entry).invalidValue) {
			if len(same) > 1 && same[0].invalidValue() != "" {
				foldIntoSimplest(same, isFolded)
			}
		}
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return isFolded[e] })
}

// foldIntoSimplest lets the entry with the fewest values stand for the others.
func foldIntoSimplest(alike []*entry, isFolded map[*entry]bool) {
	simplest := slices.MinFunc(alike, func(a, b *entry) int { return bySize(*a.variant, *b.variant) })
	message := fmt.Sprintf("%s (and %d more of the same cause)", simplest.Message(), len(alike)-1)
	simplest.Finding = simplest.WithMessage(message)
	for _, e := range alike {
		isFolded[e] = e != simplest
	}
}

// quotedValue matches a whole value only, and not the start of one that the message has cut short.
var quotedValue = lazy.Regexp(`Invalid value: "[^"]+":`)

func (e *entry) invalidValue() string { return quotedValue().FindString(e.Message()) }
