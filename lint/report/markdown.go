package report

import (
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/lint"
)

// markdown writes a pull request's comment: the summary, and then as many of the items as fit.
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

// markdown writes a finding or a change as a list item. Users' text must pass through codeSpan, prose or block.
type markdown struct{ out printer }

func markdownOf(write func(markdown)) string {
	var text strings.Builder
	write(markdown{printer{StringWriter: &text}})
	return "\n" + text.String()
}

// newItem returns an item, given its whole text. The first line of that is its brief form.
func newItem(heading string, kind category, whole string) item {
	if heading != "" {
		heading = "\n### " + heading + "\n"
	}
	first, _, _ := strings.Cut(whole[1:], "\n")
	return item{
		heading: heading,
		kind:    kind,
		forms:   [formCount]string{brief: "\n" + first + "\n", inFull: whole},
	}
}

func findingItems(findings []lint.Finding, heading string) (items []item) {
	for _, f := range fold(findings) {
		items = append(items, newItem(heading, categoryOf(&f), markdownOf(func(m markdown) { m.finding(&f) })))
	}
	return items
}

func (m markdown) finding(f *lint.Finding) {
	var location string
	if f.File != "" {
		location = " at " + codeSpan(locationOf(f))
	}
	m.out.line("- **", string(f.Severity), "**", location, ": ", prose(f.Message), " (", codeSpan(f.Rule), ")")
	if shown := f.Display; shown.Excerpt.Text != "" {
		number := strconv.Itoa(shown.Line)
		indent, carets := underline(shown)
		m.block("text", []string{
			number + " | " + printable(shown.Excerpt.Text),
			strings.Repeat(" ", len(number)) + " | " + indent + carets,
		})
	}
	for _, note := range notesOf(f) {
		m.out.line("  - ", prose(note))
	}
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
