package report

import (
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
)

// markdown writes for a pull request's comment: the summary, and then as many of the items as fit.
func (p printer) markdown(summary string, items []item) {
	p.rawLine(summary)
	texts, notice := fit(items)
	heading := ""
	for i, text := range texts {
		if text != "" && items[i].heading != heading {
			heading = items[i].heading
			text = heading + text
		}
		_, _ = p.WriteString(text) // the writer keeps an error for Flush
	}
	if notice != "" {
		p.rawLine("\n", notice)
	}
}

// markdown writes a finding or a change as a list item. Users' text gets there only through code, prose and block.
type markdown struct{ out printer }

func newItem(heading string, sort itemSort, write func(markdown)) item {
	var text strings.Builder
	write(markdown{printer{StringWriter: &text}})
	if heading != "" {
		heading = "\n### " + heading + "\n"
	}
	first, _, _ := strings.Cut(text.String(), "\n")
	return item{heading: heading, brief: "\n" + first + "\n", whole: "\n" + text.String(), sort: sort}
}

func findingItems(findings []lint.Finding, heading string) (items []item) {
	for _, f := range fold(findings) {
		items = append(items, newItem(heading, sortOf(&f), func(m markdown) { m.finding(&f) }))
	}
	return items
}

var changeSorts = map[string]itemSort{finding.Delete: aDeletion, finding.Create: aChange, finding.Update: aChange, finding.Unchanged: anUnchanged}

func planItems(plan plan) (items []item) {
	heading := ""
	for i, change := range plan.Changes {
		if plan.needsHeading(i) {
			heading = unitHeading(change.Unit, code)
		}
		items = append(items, newItem(heading, changeSorts[change.Action], func(m markdown) { m.change(change) }))
	}
	return append(items, findingItems(plan.Findings, "Findings")...)
}

func (m markdown) finding(f *lint.Finding) {
	var place string
	if f.File != "" {
		place = " at " + code(placeOf(f))
	}
	m.out.line("- **", string(f.Severity), "**", place, ": ", prose(f.Message), " (", code(f.Rule), ")")
	if shown := f.Display; shown.Excerpt.Text != "" {
		number := strconv.Itoa(shown.Line)
		indent, carets := underline(shown)
		m.block("text", []string{
			number + " | " + plain(shown.Excerpt.Text),
			strings.Repeat(" ", len(number)) + " | " + indent + carets,
		})
	}
	for _, note := range notesOf(f) {
		m.out.line("  - ", prose(note))
	}
}

func (m markdown) change(change lint.Change) {
	var marks string
	if change.Recreated {
		marks += " (recreated)"
	}
	if change.Refused {
		marks += " **(refused)**"
	}
	m.out.line("- **", change.Action, "** ", code(change.Resource.String()), marks)
	var lines []string
	for _, field := range change.Fields {
		lines = appendField(lines, field)
	}
	if lines != nil {
		m.block("diff", lines)
	}
	if change.Warning != "" {
		m.out.line("  - **warning**: this ", prose(change.Warning))
	}
}

// appendField appends the lines for a field. Their signs come first, where viewers colour by them.
func appendField(lines []string, field finding.FieldChange) []string {
	label := " " + plain(field.Field) + ":"
	if diff := lineDiffOf(field); diff != nil {
		lines = append(lines, signOf(field)+label)
		for _, line := range diff {
			lines = append(lines, line.sign+"   "+line.text)
		}
		return lines
	}
	if field.Old != nil {
		lines = append(lines, signRemoved+label+" "+plain(string(field.Old)))
	}
	if field.New != nil {
		lines = append(lines, signAdded+label+" "+plain(string(field.New)))
	}
	return lines
}

// block writes lines without control characters as a code block within a list item.
func (m markdown) block(language string, lines []string) {
	fence := "```"
	for _, line := range lines {
		fence = max(fence, ticksAround(line))
	}
	m.out.line("  ", fence, language)
	for _, line := range lines {
		m.out.line("  ", line)
	}
	m.out.line("  ", fence)
}
