package lsp

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"github.com/slipway-krm/slipway/internal/base/visible"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// text converts between the protocol's positions, which count UTF-16 code units from 0, and Slipway's, which count
// characters from 1. A position past the end of its line, or of the text, is clamped to that end.
type text struct {
	data []byte
	// starts contains the offset of each line.
	starts []int
}

// byteOrderMark is part of the text for an editor that sends it, but not for Slipway.
const byteOrderMark = "\ufeff"

func newText(data []byte) text {
	starts := []int{0}
	for i, b := range data {
		if b == '\n' || b == '\r' && !bytes.HasPrefix(data[i:], []byte("\r\n")) {
			starts = append(starts, i+1)
		}
	}
	return text{data, starts}
}

// line returns a line's offset and its content without the line break. The first line has index 0.
func (t text) line(index int) (start int, content string) {
	if index >= len(t.starts) {
		return len(t.data), ""
	}
	start = t.starts[index]
	end := len(t.data)
	if index+1 < len(t.starts) {
		end = t.starts[index+1]
	}
	return start, string(bytes.TrimRight(t.data[start:end], "\r\n"))
}

// before returns the offset of a position's line, and the part of the line before the position.
func (t text) before(at protocol.Position) (start int, content string) {
	start, content = t.line(int(at.Line))
	units := 0
	for i, r := range content {
		if units >= int(at.Character) {
			return start, content[:i]
		}
		units += utf16.RuneLen(r)
	}
	return start, content
}

func (t text) offset(at protocol.Position) int {
	start, before := t.before(at)
	return start + len(before)
}

func (t text) fromProtocol(at protocol.Position) yamlnode.Position {
	start, before := t.before(at)
	if start == 0 {
		before = strings.TrimPrefix(before, byteOrderMark)
	}
	return yamlnode.Position{Line: int(at.Line) + 1, Column: len([]rune(before)) + 1}
}

// toProtocol converts the zero position to the start of the file.
func (t text) toProtocol(at yamlnode.Position) protocol.Position {
	if at.Line > len(t.starts) {
		at = yamlnode.Position{Line: len(t.starts), Column: len(t.data) + 1}
	}
	index := max(at.Line-1, 0)
	count := max(at.Column-1, 0)
	start, content := t.line(index)
	if start == 0 && strings.HasPrefix(content, byteOrderMark) {
		count++
	}
	characters := []rune(content)
	units := utf16.Encode(characters[:min(count, len(characters))])
	return protocol.Position{Line: uint32(index), Character: uint32(len(units))}
}

// rangeOf converts a range. It returns an empty range if only the start is known.
func (t text) rangeOf(r finding.Range) protocol.Range {
	if r.End == (yamlnode.Position{}) {
		r.End = r.Start
	}
	return protocol.Range{Start: t.toProtocol(r.Start), End: t.toProtocol(r.End)}
}

func (t text) editOf(edit assist.Edit) protocol.TextEdit {
	return protocol.TextEdit{Range: t.rangeOf(edit.Range), NewText: edit.Text}
}

// printable escapes the characters of users' text that could control an editor's terminal. Line breaks stay.
func printable(message string) string {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		lines[i] = visible.Text(line)
	}
	return strings.Join(lines, "\n")
}

// with returns the text after a change.
func (t text) with(change protocol.TextDocumentContentChangeEvent) text {
	switch change := change.(type) {
	case *protocol.TextDocumentContentChangeWholeDocument:
		return newText([]byte(change.Text))
	case *protocol.TextDocumentContentChangePartial:
		from, to := t.offset(change.Range.Start), t.offset(change.Range.End)
		return newText(slices.Concat(t.data[:from], []byte(change.Text), t.data[max(from, to):]))
	}
	return t
}
