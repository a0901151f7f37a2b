package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"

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
}

// WritePlan writes changes with their report, as JSON, as Markdown or, for any
// other format, as text. The changes of a unit must be next to each other.
func WritePlan(w io.Writer, report *lint.Report, changes []lint.Change, options Options) error {
	plan := newPlan(report, changes, options.OnlyChanges)
	if options.Format == "json" {
		return writeJSON(w, plan)
	}
	out := bufio.NewWriter(w)
	if p := (printer{out, options.Color}); options.Format == "markdown" {
		p.markdown("**"+plan.Summary.counts()+"**\n\n"+summaryOf(plan.Summary.Summary), planItems(plan))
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
	return plan{
		Changes:      shown,
		Findings:     report.Findings,
		Summary:      planSummary{report.Summary, counts[finding.Create], counts[finding.Update], counts[finding.Unchanged], counts[finding.Delete]},
		severalUnits: slices.ContainsFunc(changes, func(change lint.Change) bool { return change.Unit != changes[0].Unit }),
	}
}

// needsHeading reports whether change i is the first of its unit, in a plan of several units.
func (p plan) needsHeading(i int) bool {
	return p.severalUnits && (i == 0 || p.Changes[i].Unit != p.Changes[i-1].Unit)
}

// unitHeading names a unit, which show makes safe for the format.
func unitHeading(unit string, show func(string) string) string {
	if unit == "" {
		return "In no unit"
	}
	return "Unit: " + show(unit)
}

func (s planSummary) counts() string {
	return fmt.Sprintf("%d to create, %d to update, %d unchanged, %d to delete", s.Created, s.Updated, s.Unchanged, s.Deleted)
}

func (p printer) plan(plan plan) {
	for i, change := range plan.Changes {
		if plan.needsHeading(i) {
			if i > 0 {
				p.line()
			}
			p.line(p.styled(bold, unitHeading(change.Unit, plain)))
		}
		p.change(change)
	}
	if len(plan.Changes) > 0 {
		p.line()
	}
	p.findings(plan.Findings)
	p.summary(plan.Summary.Summary)
	p.line(p.styled(bold, plan.Summary.counts()))
}

var actionLooks = map[string]struct{ sign, style string }{
	finding.Create: {"+", green}, finding.Update: {"~", yellow}, finding.Unchanged: {"=", faint}, finding.Delete: {"-", red},
}

func (p printer) change(change lint.Change) {
	look, marks := actionLooks[change.Action], ""
	if change.Recreated {
		marks += " " + p.styled(yellow, "(recreated)")
	}
	if change.Refused {
		marks += " " + p.styled(red, "(refused)")
	}
	p.line(p.styled(look.style, fmt.Sprintf("%s %-9s %s", look.sign, change.Action, plain(change.Resource.String()))), marks)
	for _, field := range change.Fields {
		p.field(field)
	}
	if change.Warning != "" {
		p.line("    ", p.styled(red, "warning:"), " this ", plain(change.Warning))
	}
}

func (p printer) field(field finding.FieldChange) {
	label := "    " + signOf(field) + " " + plain(field.Field) + ":"
	lines := lineDiffOf(field)
	switch {
	case lines != nil:
		p.line(label)
		for _, line := range lines {
			p.line("        ", p.styled(signStyles[line.sign], line.sign+" "+line.text))
		}
	case field.Old == nil:
		p.line(label, " ", plain(string(field.New)))
	case field.New == nil:
		p.line(label, " ", plain(string(field.Old)))
	default:
		p.line(label, " ", plain(string(field.Old)), " -> ", plain(string(field.New)))
	}
}

// signOf says whether a field is added, removed or changed.
func signOf(field finding.FieldChange) string {
	switch {
	case field.Old == nil:
		return signAdded
	case field.New == nil:
		return signRemoved
	}
	return signChanged
}

var signStyles = map[string]string{signAdded: green, signRemoved: red, signRemark: faint}
