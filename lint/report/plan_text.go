package report

import (
	"cmp"
	"fmt"

	"github.com/slipway-krm/slipway/internal/kube/finding"
)

func (p printer) plan(plan plan) {
	for _, section := range plan.sections() {
		if section.title != "" {
			p.line(p.styled(bold, section.heading(printable)))
		}
		for _, e := range section.entries {
			p.entry(e, plan.severalUnits)
		}
		p.line()
	}
	p.findings(plan.Findings)
	p.summary(plan.Summary.Summary)
	p.line(p.styled(bold, plan.Summary.counts()))
}

var actionLooks = map[string]struct{ sign, style string }{
	finding.Create:    {"+", green},
	finding.Update:    {"~", yellow},
	finding.Unchanged: {"=", faint},
	finding.Keep:      {"=", yellow},
	finding.Delete:    {"-", red},
}

func (p printer) entry(e entry, showUnits bool) {
	look := actionLooks[e.Action]
	var marks string
	if e.Recreated {
		marks += " " + p.styled(yellow, "(recreated)")
	}
	if e.Refused {
		marks += " " + p.styled(red, "(refused)")
	}
	if e.Action == finding.Keep {
		marks += " because " + printable(e.Reason)
	}
	p.line(p.styled(look.style, fmt.Sprintf("%s %-9s %s", look.sign, e.Action, e.subject(printable))), marks)
	if e.Action != finding.Keep && e.Reason != "" {
		p.line("    because ", printable(e.Reason))
	}
	if e.sharers != nil && showUnits {
		p.line("    ", p.styled(faint, e.units(printable)))
	}
	for _, field := range e.Fields {
		p.field(showField(field))
	}
	if e.Warning != "" {
		p.line("    ", p.styled(red, "warning:"), " this ", printable(e.Warning))
	}
}

func (p printer) field(field shownField) {
	label := "    " + field.sign + " " + field.name + ":"
	switch {
	case field.lines != nil:
		p.line(label)
		for _, line := range field.lines {
			p.line("        ", p.styled(signStyles[line.sign], line.sign+" "+line.text))
		}
	case field.old != "" && field.new != "":
		p.line(label, " ", field.old, " -> ", field.new)
	default:
		p.line(label, " ", cmp.Or(field.summary, field.old, field.new))
	}
}

var signStyles = map[string]string{signAdded: green, signRemoved: red, signRemark: faint}
