package comments

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// snippet is some comment lines that look like one piece of YAML.
type snippet struct {
	lines []comment
	// prose has the lines between it and the previous snippet, or else the start of the block of comments.
	prose []comment
}

// snippetsOf cuts a block of comments into snippets.
func snippetsOf(block []comment) (snippets []snippet) {
	var prose []comment
	for len(block) > 0 {
		size := 1
		switch first := block[0]; {
		case first.text == "@schema": // two of these enclose a schema for the next key
			size += 1 + slices.IndexFunc(block[1:], func(c comment) bool { return c.text == first.text })
		case first.startsExample():
			var lines []comment
			lines, size = firstSnippet(block)
			snippets = append(snippets, snippet{lines: lines, prose: prose})
			prose = nil
		case first.text != "":
			prose = append(prose, first)
		}
		block = block[size:]
	}
	return snippets
}

// firstSnippet returns the snippet that a block starts with, without the remarks among its lines.
// size is the number of the block's lines that it spans, including those remarks.
func firstSnippet(block []comment) (lines []comment, size int) {
	first := block[0]
	var last comment // the latest key or item
	keys := map[string]bool{}
	takesItems := first.isItem()
	followsProse := false
	for i, c := range block {
		if i == len(block)-1 {
			c = c.alignedWith(first)
		}
		key, _ := c.parts()
		switch {
		case c.text == "" || c.hashes > first.hashes:
			continue
		case c.hashes < first.hashes:
			return lines, size
		case i > 0 && c.continues(last), c.column >= first.column && strings.ContainsAny(c.text[:1], "#]}"):
		case c.column > first.column && last.awaitsValue() && strings.ContainsAny(c.text[:1], `[{"'`):
			last = c
		case !c.isEntry():
			followsProse = followsProse || c.column <= first.column
			continue
		case c.column > first.column:
			last = c
		case c.column < first.column || followsProse || !c.startsExample():
			return lines, size
		case c.isItem() && !takesItems, !c.isItem() && first.isItem():
			return lines, size
		case c.isItem():
			last = c
		case keys[key]: // a key that comes again starts an alternative
			return lines, size
		default:
			last = c
			keys[key] = true
			takesItems = c.awaitsValue()
		}
		lines = append(lines, c)
		size = i + 1
		followsProse = false
	}
	return lines, size
}

// continues reports whether a line continues the value of an earlier key or item.
func (c comment) continues(entry comment) bool {
	return !entry.awaitsValue() && c.margin == entry.margin && c.column > entry.valueMargin()
}

var emptyFlow = lazy.Regexp(`: +(\[\]|\{\})$`)

// text returns the snippet as YAML.
func (s snippet) text() string {
	var text strings.Builder
	for i, c := range s.lines {
		line := c.text
		if i+1 < len(s.lines) && s.lines[i+1].isBelow(c) {
			line = emptyFlow().ReplaceAllString(line, ":")
		}
		text.WriteString(strings.Repeat(" ", max(0, c.column-s.lines[0].column)) + line + "\n")
	}
	return text.String()
}

// isBelow reports whether a line is a key or an item within another's value.
func (c comment) isBelow(above comment) bool {
	return c.isEntry() && (c.column > above.valueMargin() || c.column == above.valueMargin() && c.isItem())
}

// lead matches prose that announces an example, or another one.
var lead = lazy.Regexp(`(?i):$|\bexamples?\b|\be\.?g\b|^or\b|\balternative|\binstead\b`)

// isAnnounced reports whether the prose says that an example follows.
func (s snippet) isAnnounced() bool {
	return slices.ContainsFunc(s.prose, func(c comment) bool { return lead().MatchString(c.text) })
}

// isAlternative reports whether the prose is only a few words such as "or" and "For example:".
func (s snippet) isAlternative() bool {
	return len(s.prose) == 1 && s.isAnnounced() && len(strings.Fields(s.prose[0].text)) <= 3
}
