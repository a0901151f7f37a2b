package rewrite

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/slipway-krm/slipway/internal/base/visible"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

const contextLines = 3

// side is the old or the new text of a file, by lines.
type side struct {
	lines []string
	// shown holds the same lines, with secret values masked.
	shown []string
	// starts holds the offset of each line, and of the end of the text.
	starts []int
}

func newSide(name string, bom, text []byte) side {
	linesOf := func(text []byte) []string { return slices.Collect(strings.Lines(string(bom) + string(text))) }
	s := side{lines: linesOf(text), shown: linesOf(masked(name, text)), starts: []int{-len(bom)}}
	for i, line := range s.lines {
		s.starts = append(s.starts, s.starts[i]+len(line))
	}
	return s
}

// isContext reports whether a line can be shown as it is, after a space.
func (s side) isContext(i int) bool {
	return s.shown[i] == s.lines[i] && !visible.IsCommand(s.lines[i])
}

// masked hides Secrets' values, and keeps the text's own line breaks. To patch and git, only a line feed ends a line.
func masked(name string, text []byte) []byte {
	source := yamltext.NewText(name, text)
	shown := secret.Mask(source)
	at := 0
	for i, c := range source.Text {
		if c == '\n' {
			at += bytes.IndexByte(shown[at:], '\n') + 1
			shown[at-1] = text[i]
		}
	}
	return shown
}

type comparison struct {
	old, new side
	masking  Masking
}

// WriteDiff writes the change as a unified diff. Context lines stop short of any secret value, so that the diff
// still applies. Only a secret on a changed line, which is masked, keeps it from applying.
func (f File) WriteDiff(w io.Writer) error {
	c := comparison{
		old:     newSide(f.source.Name, f.source.ByteOrderMark(), f.source.Saved()),
		new:     newSide(f.source.Name, f.source.ByteOrderMark(), f.text),
		masking: f.masking,
	}
	f.masking.apply(c)
	var out bytes.Buffer
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", label("a/", f.source.Name), label("b/", f.source.Name))
	for changes := c.changes(f.runs); len(changes) > 0; {
		n := 1
		for n < len(changes) && c.shareHunk(changes[n-1], changes[n]) {
			n++
		}
		c.writeHunk(&out, changes[:n])
		changes = changes[n:]
	}
	_, err := w.Write(out.Bytes())
	return err
}

// label names a file as git does, for patch -p1 in the working folder.
func label(prefix, name string) string {
	if working, err := os.Getwd(); err == nil && filepath.IsAbs(name) {
		if relative, err := filepath.Rel(working, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
	}
	name = prefix + strings.TrimPrefix(filepath.ToSlash(filepath.Clean(name)), "/")
	switch {
	case strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || r == '"' || r == '\\' }):
		return strconv.Quote(name)
	case strings.Contains(name, " "):
		return name + "\t"
	}
	return name
}

// changes returns the changed lines. It compares only what lies between the untouched runs, since the
// library alone gives up on a minimal diff after a hundred changed lines.
func (c comparison) changes(runs []yamltext.Run) (changes []lcs.Diff) {
	var oldAt, newAt int
	compareUpTo := func(oldEnd, newEnd int) {
		for _, d := range lcs.DiffLines(c.old.lines[oldAt:oldEnd], c.new.lines[newAt:newEnd]) {
			changes = append(changes, lcs.Diff{
				Start:     oldAt + d.Start,
				End:       oldAt + d.End,
				ReplStart: newAt + d.ReplStart,
				ReplEnd:   newAt + d.ReplEnd,
			})
		}
	}
	for _, run := range inOldOrder(runs) {
		// A run may start and end within a line.
		i := sort.SearchInts(c.old.starts, run.Old+1)
		j := sort.SearchInts(c.new.starts, run.New+1)
		size := sort.SearchInts(c.old.starts, run.Old+run.Size) - 1 - i
		if size > 0 {
			compareUpTo(i, j)
			oldAt, newAt = i+size, j+size
		}
	}
	compareUpTo(len(c.old.lines), len(c.new.lines))
	return changes
}

// inOldOrder returns the longest sequence of runs that are still in their old order. Rendering may have sorted them.
func inOldOrder(runs []yamltext.Run) (picked []yamltext.Run) {
	// tails holds the last run of the best sequence of each length, and before holds each run's predecessor.
	tails := []int{-1}
	before := make([]int, len(runs))
	for i, run := range runs {
		length := sort.Search(len(tails)-1, func(k int) bool { return runs[tails[k+1]].Old >= run.Old })
		before[i] = tails[length]
		if length+1 == len(tails) {
			tails = append(tails, i)
		}
		tails[length+1] = i
	}
	for i := tails[len(tails)-1]; i >= 0; i = before[i] {
		picked = append(picked, runs[i])
	}
	slices.Reverse(picked)
	// The parts of a split List can claim the same text.
	end := 0
	return slices.DeleteFunc(picked, func(run yamltext.Run) bool {
		overlaps := run.Old < end
		if !overlaps {
			end = run.Old + run.Size
		}
		return overlaps
	})
}

// context counts the lines that can be shown as context, up to limit. It starts at the old line i and the new line j,
// and moves by step.
func (c comparison) context(i, j, step, limit int) (n int) {
	for ; n < limit && c.isContext(i, j); i, j = i+step, j+step {
		n++
	}
	return n
}

func (c comparison) isContext(i, j int) bool {
	return !c.masking.NoContext && c.old.isContext(i) && c.new.isContext(j)
}

func (c comparison) shareHunk(a, b lcs.Diff) bool {
	gap := b.Start - a.End
	return gap <= 2*contextLines && c.context(a.End, a.ReplEnd, 1, gap) == gap
}

func (c comparison) writeHunk(out *bytes.Buffer, changes []lcs.Diff) {
	first, last := changes[0], changes[len(changes)-1]
	above := c.context(first.Start-1, first.ReplStart-1, -1, min(contextLines, first.Start, first.ReplStart))
	below := c.context(last.End, last.ReplEnd, 1, min(contextLines, len(c.old.lines)-last.End))
	if last.End+below < len(c.old.lines) {
		above = min(above, below) // patch assumes the end of the file if a hunk has less context below than above
	}
	write := func(sign string, lines []string) {
		for _, line := range lines {
			out.WriteString(sign + line)
			if !strings.HasSuffix(line, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	at := first.Start - above
	oldRange := lineRange(at, last.End+below)
	newRange := lineRange(first.ReplStart-above, last.ReplEnd+below)
	fmt.Fprintf(out, "@@ -%s +%s @@\n", oldRange, newRange)
	for _, change := range changes {
		write(" ", c.old.shown[at:change.Start])
		write("-", c.old.shown[change.Start:change.End])
		write("+", c.new.shown[change.ReplStart:change.ReplEnd])
		at = change.End
	}
	write(" ", c.old.shown[at:at+below])
}

// lineRange formats a range for a hunk's header, counting from 1. An empty range is named by the line before it.
func lineRange(from, to int) string {
	return fmt.Sprintf("%d,%d", min(from+1, to), to-from)
}
