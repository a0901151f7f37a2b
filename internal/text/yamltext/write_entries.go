package yamltext

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// move writes an item's text over slot. The edits from firstEdit on belong to the item, and move with it.
func (w *writer) move(item, slot byteRange, firstEdit int) {
	text := applyEdits(w.text, item.from, item.to, w.edits[firstEdit:])
	w.edits = append(w.edits[:firstEdit], edit{slot.from, slot.to, string(text)})
}

// withComments widens the ranges of a block collection's entries by the comments that
// belong to each entry: those directly above it, and those indented below it.
func (w *writer) withComments(ranges []byteRange) []byteRange {
	wide := make([]byteRange, len(ranges))
	previous := 0
	for i, r := range ranges {
		wide[i] = byteRange{w.commentsAbove(r.from, previous), w.commentsBelow(r)}
		previous = wide[i].to
	}
	return wide
}

func (w *writer) commentsAbove(from, limit int) int {
	indent, ownLine := w.indentation(from)
	for ownLine && w.lineStart(from) > limit {
		above := w.lineStart(w.lineStart(from) - 1)
		if above < limit || !bytes.HasPrefix(w.text[above:], []byte(indent+"#")) {
			break
		}
		from = above + len(indent)
	}
	return from
}

func (w *writer) commentsBelow(r byteRange) int {
	end := LineEnd(w.text, r.to)
	width := len(w.indentTo(r.from))
	for {
		next := skipSpace(w.text, end)
		if next == len(w.text) || w.text[next] != '#' || next-w.lineStart(next) <= width {
			if w.guarded {
				return max(end, w.breakBefore(next))
			}
			return end
		}
		end = LineEnd(w.text, next)
	}
}

// breakBefore returns the end of the line above offset.
func (w *writer) breakBefore(offset int) int {
	above := bytes.TrimSuffix(w.text[:w.lineStart(offset)], []byte("\n"))
	return len(bytes.TrimSuffix(above, []byte("\r")))
}

// reshapeBlock removes and adds the entries of a collection in block style.
func (w *writer) reshapeBlock(original *yaml.Node, changes entryChanges) {
	ranges := w.entryRanges(original)
	wide := w.withComments(ranges)
	indent := w.indentTo(ranges[0].from)
	l := w.layout
	if yamlnode.IsList(original) {
		dash := ranges[0].from + 1
		first := w.offset(original.Content[0])
		if first > dash && first < LineEnd(w.text, dash) && skipSpace(w.text, dash) == first {
			l.gap = strings.Repeat(" ", first-dash)
		}
	}
	added := func(after int) string {
		var texts []string
		for _, e := range changes.added[after] {
			texts = append(texts, l.blockEntry(e.key, e.value, indent))
		}
		return strings.Join(texts, w.eol+indent)
	}
	front := added(-1)
	if front != "" && !changes.removed[0] {
		w.edit(wide[0].from, wide[0].from, front+w.eol+indent)
	}
	// If a removed entry shares its line with a dash, the next entry moves up to that line.
	_, ownLine := w.indentation(ranges[0].from)
	movesUp := front == "" && (!ownLine || w.lineStart(ranges[0].from) == 0)
	for i, r := range ranges {
		switch end := wide[i].to; {
		case !changes.removed[i]:
			movesUp = false
			if changes.added[i] != nil {
				w.edit(end, end, w.eol+indent+added(i))
			}
		case i == 0 && front != "":
			w.edit(r.from, end, front)
		case movesUp:
			w.edit(r.from, skipSpace(w.text, end), "")
		default:
			w.edit(w.breakBefore(r.from), end, "")
		}
	}
}

// flowRange is an entry within brackets.
type flowRange struct {
	byteRange
	// comma is the range of the comma that follows. It is empty, at the entry's end, if none does.
	comma byteRange
	// alone is set if nothing but the comma and a comment shares the entry's lines.
	alone bool
}

func (w *writer) flowRangeOf(r byteRange) flowRange {
	f := flowRange{byteRange: r, comma: byteRange{r.to, r.to}}
	if at := w.skipBlank(r.to); at < len(w.text) && w.text[at] == ',' {
		f.comma = byteRange{at, at + 1}
	}
	_, ownLine := w.indentation(r.from)
	f.alone = ownLine && w.lineStart(f.comma.to) == w.lineStart(r.to) && w.endsLine(f.comma.to)
	return f
}

// endsLine reports whether the rest of the line is empty or a comment.
// It does not search for the end of the line, which in JSON may be far away.
func (w *writer) endsLine(offset int) bool {
	rest := bytes.TrimLeft(w.text[offset:], " \t")
	return len(rest) == 0 || rest[0] == '#' || isSpace(rest[0])
}

// reshapeFlow removes and adds the entries of a collection in brackets. At least one original entry must stay.
func (w *writer) reshapeFlow(ranges []byteRange, changes entryChanges) {
	var kept []int
	for i := range ranges {
		if !changes.removed[i] {
			kept = append(kept, i)
		}
	}
	final := w.flowRangeOf(ranges[len(ranges)-1])
	indent, ownLine := w.indentation(final.from)
	comma := w.comma
	if ownLine {
		comma = "," + w.eol + indent
	}
	added := func(after int) string {
		var texts []string
		for _, e := range changes.added[after] {
			texts = append(texts, w.flowEntry(e, indent, ownLine))
		}
		return strings.Join(texts, comma)
	}
	if changes.added[-1] != nil {
		w.edit(ranges[kept[0]].from, ranges[kept[0]].from, added(-1)+comma)
	}
	last := slices.Max(kept)
	for i, r := range ranges {
		f := w.flowRangeOf(r)
		if changes.removed[i] {
			w.removeFromFlow(f, i > last)
			continue
		}
		// The last remaining entry has a trailing comma only if the original last entry had one.
		endsInComma := i < last || final.comma.from < final.comma.to
		if changes.added[i] != nil && f.alone && w.trailingComment(f.comma.to) != "" {
			text := w.eol + w.indentTo(f.from) + added(i)
			if endsInComma {
				text += ","
			}
			w.edit(f.comma.from, f.comma.to, ",")
			w.edit(LineEnd(w.text, f.to), LineEnd(w.text, f.to), text)
			continue
		}
		if changes.added[i] != nil {
			if w.text[f.to-1] == ':' {
				w.edit(f.to, f.to, " ") // or the comma would join the key of an empty value
			}
			w.edit(f.to, f.to, comma+added(i))
		}
		if !endsInComma {
			w.edit(f.comma.from, f.comma.to, "")
		}
	}
}

// removeFromFlow takes an entry out with its comma and the space on one side of it.
func (w *writer) removeFromFlow(f flowRange, atEnd bool) {
	from, to := f.from, f.comma.to
	_, ownLine := w.indentation(from)
	switch {
	case f.alone:
		from, to = w.breakBefore(from), LineEnd(w.text, to)
	case !atEnd && !w.endsLine(to):
		to = skipSpace(w.text, to)
	case !ownLine:
		from = len(bytes.TrimRight(w.text[:from], " \t"))
	case atEnd && !bytes.Contains(w.text[w.lineStart(w.breakBefore(from)):from], []byte("#")):
		from = w.breakBefore(from)
	}
	w.edit(from, to, "")
}
