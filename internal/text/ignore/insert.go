package ignore

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Insertions gives the comments that would exempt a line from a rule, the narrowest first: above the line, after it,
// and above each field that holds it. Any of them may change what the text means, so the caller must check that.
func Insertions(source *yamltext.Source, number int, rule string) iter.Seq[yamltext.Splice] {
	return func(yield func(yamltext.Splice) bool) {
		lines := split(string(source.Text))
		if number < 1 || number > len(lines) {
			return
		}
		w := writer{source: source, lines: lines, comment: "# " + Marker + " " + rule}
		for _, splice := range w.candidates(lines[number-1]) {
			if w.exempts(splice, number) && !yield(splice) {
				return
			}
		}
	}
}

// writer makes one comment for the lines of a source.
type writer struct {
	source  *yamltext.Source
	lines   []line
	comment string
}

func (w writer) candidates(own line) []yamltext.Splice {
	// A comment after an action that writes would join whatever that is, so it is the last resort.
	if own.isAction() && !own.isSilent() {
		return slices.Concat(w.above(own), w.aboveHolders(own), w.after(own))
	}
	return slices.Concat(w.above(own), w.after(own), w.aboveHolders(own))
}

// aboveHolders is above for each field that holds a line, the innermost first.
func (w writer) aboveHolders(own line) (splices []yamltext.Splice) {
	inner := own
	for _, l := range slices.Backward(w.lines[:own.number-1]) {
		if l.isSeparator() {
			break
		}
		if l.content != "" && !l.isComment() && !l.isSilent() && (field{line: l}).holds(inner) {
			splices, inner = append(splices, w.above(l)...), l
		}
	}
	return splices
}

var definition = lazy.Regexp(`\{\{-?\s*define\b`)

// DependsOnRendering reports whether only rendering can tell what an insertion does to a template. A named template
// may be included within a value, and the next action may add to the line that a comment ends.
func DependsOnRendering(template []byte, insertion yamltext.Splice) bool {
	return !isWholeLine(insertion) || definition().Match(template)
}

func isWholeLine(insertion yamltext.Splice) bool { return strings.ContainsAny(insertion.Text, "\r\n") }

// above gives nothing where a template would trim the line break before or after the comment.
func (w writer) above(l line) []yamltext.Splice {
	l = w.withComments(l)
	start := l.offset - l.indent
	before := bytes.TrimSpace(w.source.Text[:start])
	joinsComment := strings.HasPrefix(l.content, "{{-") && !strings.Contains(l.content, "nindent")
	if joinsComment || bytes.HasSuffix(before, []byte("-}}")) {
		return nil
	}
	text := string(w.source.Text[start:l.offset]) + w.comment + w.source.LineBreak()
	return []yamltext.Splice{{From: start, To: start, Text: text}}
}

// withComments gives the first of the comments right above a line, or else the line. Those stay next to it, as
// Renovate, helm-docs and linters need. A header, such as a licence, stays at the top of its file.
func (w writer) withComments(l line) line {
	first := l
	for _, before := range slices.Backward(w.lines[:l.number-1]) {
		if !before.isComment() || before.indent > l.indent {
			break
		}
		first = before
	}
	if first.number == 1 && strings.HasPrefix(l.content, "apiVersion:") {
		return l
	}
	return first
}

// after gives nothing for a line that may have a comment, which another tool may read.
// Nor for an action in a named template, which may write part of a name under values that no build has tried.
func (w writer) after(l line) []yamltext.Splice {
	mayBeInName := l.isAction() && definition().Match(w.source.Text)
	if mayBeInName || strings.Contains(" "+l.content, " #") || strings.HasSuffix(l.content, "-}}") {
		return nil
	}
	end := l.offset + len(l.content)
	return []yamltext.Splice{{From: end, To: end, Text: " " + w.comment}}
}

// exempts reports whether a splice makes a comment that exempts a line, which it takes by its present number.
func (w writer) exempts(splice yamltext.Splice, number int) bool {
	text := w.source.Text
	changed := yamltext.NewText("", slices.Concat(text[:splice.From], []byte(splice.Text), text[splice.To:]))
	if isWholeLine(splice) {
		number++
	}
	return slices.ContainsFunc(Find(changed.Text), func(c Comment) bool {
		isNew := c.From == splice.From+strings.Index(splice.Text, "#")
		return isNew && !c.InText && c.Exempts.First <= number && number <= c.Exempts.Last
	})
}
