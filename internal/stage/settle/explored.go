package settle

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
)

// explored returns an outcome for each finding of the explore stage.
// Their fixes are dropped, since fixes are tried only on the run's own units.
func (in Input) explored() (outcomes []stage.Outcome) {
	// If several charts share a faulty line, as a chart and its parent do, the simplest variant is reported.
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

// faultyLine is a rule on a line. Two findings may share one although their objects and their values differ.
type faultyLine struct{ rule, line string }

// lines returns the entry's own line, and the line of the template that writes its field.
func (e *entry) lines() []faultyLine {
	lines := []faultyLine{{e.Rule().Name, e.location.String()}}
	if written := e.location.Templates; len(written) > 0 {
		lines = append(lines, faultyLine{e.Rule().Name, finding.LocationOf(written[len(written)-1]).String()})
	}
	return lines
}

// withoutExploredRepeats drops each explored finding whose line already has a finding of the same rule.
// It relies on the explored entries coming last.
func withoutExploredRepeats(entries []*entry) []*entry {
	if !slices.ContainsFunc(entries, (*entry).isExplored) {
		return entries
	}
	isReported := map[faultyLine]bool{}
	return slices.DeleteFunc(entries, func(e *entry) bool {
		lines := e.lines()
		if e.isExplored() && isReported[lines[0]] {
			return true
		}
		for _, line := range lines {
			isReported[line] = isReported[line] || e.severity != finding.Off
		}
		return false
	})
}

func (e *entry) isExplored() bool { return e.variant != nil }
