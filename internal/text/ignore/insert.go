package ignore

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Insertions yields the comments that would exempt a line from a rule, the narrowest first: above the line, at its
// end, and above each enclosing field. Any of them may change what the text means, so the caller must check that.
func Insertions(source *yamltext.Source, number int, rule string) iter.Seq[yamltext.Splice] {
	return func(yield func(yamltext.Splice) bool) {
		lines := split(string(source.Text))
		if number < 1 || number > len(lines) {
			return
		}
		in := inserter{source: source, lines: lines, comment: "# " + Marker + " " + rule}
		for _, splice := range in.candidates(lines[number-1]) {
			if in.exempts(splice, number) && !yield(splice) {
				return
			}
		}
	}
}

// inserter finds where one comment can be inserted into a source.
type inserter struct {
	source  *yamltext.Source
	lines   []line
	comment string
}

func (in inserter) candidates(own line) []yamltext.Splice {
	// A comment after a template action would become part of the action's output, so that is the last resort.
	if own.isAction() && !own.isSilent() {
		return slices.Concat(in.above(own), in.aboveParents(own), in.after(own))
	}
	return slices.Concat(in.above(own), in.after(own), in.aboveParents(own))
}

// aboveParents returns an insertion above each field that encloses a line, the innermost first.
func (in inserter) aboveParents(own line) (splices []yamltext.Splice) {
	inner := own
	for _, l := range slices.Backward(in.lines[:own.number-1]) {
		if l.isSeparator() {
			break
		}
		if l.content != "" && !l.isComment() && !l.isSilent() && (field{line: l}).contains(inner) {
			splices = append(splices, in.above(l)...)
			inner = l
		}
	}
	return splices
}

var definition = lazy.Regexp(`\{\{-?\s*define\b`)

// DependsOnRendering reports whether a template must be rendered to learn what an insertion does to it. A named
// template may be included within a value, and the next action may add text to the line that the comment ends.
func DependsOnRendering(template []byte, insertion yamltext.Splice) bool {
	return !isWholeLine(insertion) || definition().Match(template)
}

func isWholeLine(insertion yamltext.Splice) bool { return strings.ContainsAny(insertion.Text, "\r\n") }

// above returns an insertion above a line, unless a template would trim the line break before or after the comment.
func (in inserter) above(l line) []yamltext.Splice {
	l = in.withComments(l)
	start := l.offset - l.indent
	before := bytes.TrimSpace(in.source.Text[:start])
	joinsComment := strings.HasPrefix(l.content, "{{-") && !strings.Contains(l.content, "nindent")
	if joinsComment || bytes.HasSuffix(before, []byte("-}}")) {
		return nil
	}
	text := string(in.source.Text[start:l.offset]) + in.comment + in.source.LineBreak()
	return []yamltext.Splice{{From: start, To: start, Text: text}}
}

// withComments returns the first of the comment lines directly above l, or else l. Renovate, helm-docs and linters
// need their comments to stay next to the line. A header, such as a licence, stays at the top of its file.
func (in inserter) withComments(l line) line {
	first := l
	for _, before := range slices.Backward(in.lines[:l.number-1]) {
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

// after returns an insertion at the end of a line. It returns none if the line may already have a comment, which
// another tool may read. It also returns none for an action in a file with named templates, since that action may
// write part of a name under values that no build has tried.
func (in inserter) after(l line) []yamltext.Splice {
	mayBeInName := l.isAction() && definition().Match(in.source.Text)
	if mayBeInName || strings.Contains(" "+l.content, " #") || strings.HasSuffix(l.content, "-}}") {
		return nil
	}
	end := l.offset + len(l.content)
	return []yamltext.Splice{{From: end, To: end, Text: " " + in.comment}}
}

// exempts reports whether a splice adds a comment that exempts a line. The line's number is that before the splice.
func (in inserter) exempts(splice yamltext.Splice, number int) bool {
	text := in.source.Text
	changed := yamltext.NewText("", slices.Concat(text[:splice.From], []byte(splice.Text), text[splice.To:]))
	if isWholeLine(splice) {
		number++
	}
	return slices.ContainsFunc(Find(changed.Text), func(c Comment) bool {
		isNew := c.From == splice.From+strings.Index(splice.Text, "#")
		return isNew && !c.InText && c.Exempts.First <= number && number <= c.Exempts.Last
	})
}
