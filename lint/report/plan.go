package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
)

// plan is what the formats show of a list of changes.
type plan struct {
	Changes  []lint.Change  `json:"changes"`
	Findings []lint.Finding `json:"findings"`
	Summary  planSummary    `json:"summary"`
	// severalUnits also counts the units that OnlyChanges leaves out, so the rest keep their headings.
	severalUnits bool
}

type planSummary struct {
	lint.Summary
	Created   int `json:"created"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	Deleted   int `json:"deleted"`
	Kept      int `json:"kept"`
}

// WritePlan writes changes with their report, as JSON, as Markdown or, for any
// other format, as text. The changes of a unit must be next to each other.
func WritePlan(w io.Writer, report *lint.Report, changes []lint.Change, options Options) error {
	plan := newPlan(report, changes, options.OnlyChanges)
	if options.Format == "json" {
		return writeJSON(w, plan)
	}
	out := bufio.NewWriter(w)
	p := printer{out, options.Color}
	if options.Format == "markdown" {
		summary := "**" + plan.Summary.counts() + "**\n\n" + summaryOf(plan.Summary.Summary, codeSpan)
		p.markdown(summary, planItems(plan))
	} else {
		p.plan(plan)
	}
	return out.Flush()
}

func newPlan(report *lint.Report, changes []lint.Change, onlyChanges bool) plan {
	counts := map[string]int{}
	shown := []lint.Change{}
	for _, change := range changes {
		counts[change.Action]++
		if !onlyChanges || change.Action != finding.Unchanged {
			shown = append(shown, change)
		}
	}
	summary := planSummary{
		Summary:   report.Summary,
		Created:   counts[finding.Create],
		Updated:   counts[finding.Update],
		Unchanged: counts[finding.Unchanged],
		Deleted:   counts[finding.Delete],
		Kept:      counts[finding.Keep],
	}
	isInOtherUnit := func(change lint.Change) bool { return change.Unit != changes[0].Unit }
	return plan{
		Changes:      shown,
		Findings:     report.Findings,
		Summary:      summary,
		severalUnits: slices.ContainsFunc(changes, isInOtherUnit),
	}
}

func (s planSummary) counts() string {
	const format = "%d to create, %d to update, %d unchanged, %d to delete"
	text := fmt.Sprintf(format, s.Created, s.Updated, s.Unchanged, s.Deleted)
	if s.Kept > 0 {
		text += fmt.Sprintf(", %d kept", s.Kept)
	}
	return text
}

// section holds the changes of one unit, or the changes that many objects share.
type section struct {
	// title is empty for a section without a heading. The unit's name, if there is one, follows it.
	title, unit string
	entries     []entry
}

// entry is the change of one object, or a change that many objects share, with the fields that a reader is shown.
type entry struct {
	lint.Change
	// sharers lists the changes of the objects that share this one. It is nil for a single object.
	sharers []lint.Change
}

// sections arranges the changes for text and Markdown.
func (p plan) sections() (sections []section) {
	own, shared := splitShared(p.Changes)
	for _, entries := range group.By(own, func(e entry) string { return e.Unit }) {
		s := section{entries: entries}
		switch {
		case !p.severalUnits:
		case entries[0].Unit == "":
			s.title = "In no unit"
		default:
			s.title = "Unit: "
			s.unit = entries[0].Unit
		}
		sections = append(sections, s)
	}
	if shared != nil {
		sections = append(sections, section{title: "Shared changes", entries: shared})
	}
	return sections
}

// heading returns the section's heading. show escapes the unit's name for the format.
func (s section) heading(show func(string) string) string {
	if s.unit == "" {
		return s.title
	}
	return s.title + show(s.unit)
}
