package report

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	// contextLines is how many unchanged lines are shown on each side of a change.
	contextLines = 2
	// exactLines is the number of changed lines up to which the library's diff is minimal.
	exactLines = 100
)

// The signs that start a line of a diff.
const (
	signKept    = " "
	signAdded   = "+"
	signRemoved = "-"
	signChanged = "~"
	signRemark  = `\`
)

// diffLine is a line of a diff. Its text is safe for a terminal.
type diffLine struct{ sign, text string }

// lineDiffOf compares the two sides of a field line by line. It returns nil if they are better shown on one line.
func lineDiffOf(old, new json.RawMessage) []diffLine {
	before, after, hasLines := linesOf(old, new)
	if !hasLines {
		return nil
	}
	// A missing last line break is only worth a remark if the other side has one.
	if !endsInLineBreak(before) && !endsInLineBreak(after) {
		endLastLine(before)
		endLastLine(after)
	}
	var d lineDiff
	whole := lcs.Diff{End: len(before), ReplEnd: len(after)}
	kept := 0
	for i, edit := range appendEdits(nil, before, after, whole) {
		d.keep(before[kept:edit.Start], i > 0, true)
		d.add(signRemoved, before[edit.Start:edit.End])
		d.add(signAdded, after[edit.ReplStart:edit.ReplEnd])
		kept = edit.End
	}
	// Masked values can be equal, and then there is no line to show.
	if d.lines != nil {
		d.keep(before[kept:], true, false)
	}
	return d.lines
}

func endsInLineBreak(lines []string) bool {
	return len(lines) > 0 && strings.HasSuffix(lines[len(lines)-1], "\n")
}

func endLastLine(lines []string) {
	if len(lines) > 0 {
		lines[len(lines)-1] += "\n"
	}
}

// appendEdits appends the edits within a part of two texts. The library stays fast by working a
// limited way in from both ends and calling the rest one edit, so a large edit is compared again.
func appendEdits(edits []lcs.Diff, before, after []string, part lcs.Diff) []lcs.Diff {
	for _, edit := range lcs.DiffLines(before[part.Start:part.End], after[part.ReplStart:part.ReplEnd]) {
		edit.Start += part.Start
		edit.End += part.Start
		edit.ReplStart += part.ReplStart
		edit.ReplEnd += part.ReplStart
		size := edit.End - edit.Start + edit.ReplEnd - edit.ReplStart
		if size > exactLines && edit != part {
			edits = appendEdits(edits, before, after, edit)
		} else {
			edits = append(edits, edit)
		}
	}
	return edits
}

type lineDiff struct{ lines []diffLine }

// keep adds a run of unchanged lines: those next to an edit as they are, and a count of the others.
func (d *lineDiff) keep(lines []string, followsEdit, precedesEdit bool) {
	from, to := 0, len(lines)
	if followsEdit {
		from += contextLines
	}
	if precedesEdit {
		to -= contextLines
	}
	// A single line is no longer than its count.
	if to-from < 2 {
		d.add(signKept, lines)
		return
	}
	d.add(signKept, lines[:from])
	d.lines = append(d.lines, diffLine{signRemark, fmt.Sprintf("%d unchanged lines", to-from)})
	d.add(signKept, lines[to:])
}

func (d *lineDiff) add(sign string, lines []string) {
	for _, line := range lines {
		text, ended := strings.CutSuffix(line, "\n")
		if len(text) > maxLine {
			text = "(a line of " + count(len(text), "byte") + ")"
		}
		d.lines = append(d.lines, diffLine{sign, printableKeeping("\t", text)}) // a change may be from a tab to a space
		if !ended {
			d.lines = append(d.lines, diffLine{signRemark, "no line break at the end"})
		}
	}
}
