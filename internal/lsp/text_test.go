package lsp

import (
	"testing"

	"go.lsp.dev/protocol"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func at(line, character uint32) protocol.Position {
	return protocol.Position{Line: line, Character: character}
}

func TestPositionsConvertBothWays(t *testing.T) {
	for _, c := range []struct {
		name, text   string
		editor       protocol.Position
		line, column int
	}{
		{"the start", "a: b", at(0, 0), 1, 1},
		{"after an accent", "é: b", at(0, 3), 1, 4},
		{"after two emoji", "🚢🚢: b", at(0, 6), 1, 5},
		{"after CRLF", "a: b\r\nc: d\r\n", at(1, 4), 2, 5},
		{"after a lone CR", "a: b\rc: d", at(1, 3), 2, 4},
		{"after a line separator, which ends no line", "a: \u2028b", at(0, 4), 1, 5},
		{"after a byte-order mark", "\ufeffa: b", at(0, 4), 1, 4},
		{"on the empty last line", "a: b\n", at(1, 0), 2, 1},
	} {
		text := newText([]byte(c.text))
		own := yamlnode.Position{Line: c.line, Column: c.column}
		if got := text.fromProtocol(c.editor); got != own {
			t.Errorf("%s: from the editor, got %v, want %v", c.name, got, own)
		}
		if got := text.toProtocol(own); got != c.editor {
			t.Errorf("%s: to the editor, got %v, want %v", c.name, got, c.editor)
		}
	}
}

func TestPositionsStayInTheText(t *testing.T) {
	text := newText([]byte("a: b\r\nc"))
	for own, want := range map[yamlnode.Position]protocol.Position{
		{}:                    at(0, 0),
		{Line: 1, Column: 99}: at(0, 4),
		{Line: 9, Column: 1}:  at(1, 1),
	} {
		if got := text.toProtocol(own); got != want {
			t.Errorf("%v: got %v, want %v", own, got, want)
		}
	}
}

func TestChangesReplaceARange(t *testing.T) {
	for _, c := range []struct {
		text       string
		start, end protocol.Position
		want       string
	}{
		{"🚢 a b", at(0, 3), at(0, 4), "🚢 X b"},
		{"a\r\nb\r\n", at(0, 1), at(1, 0), "aXb\r\n"},
		{"a\r\nb\r\n", at(0, 9), at(0, 9), "aX\r\nb\r\n"},
		{"a\n", at(5, 0), at(6, 0), "a\nX"},
		{"abc", at(0, 2), at(0, 1), "abXc"},
	} {
		replaced := protocol.Range{Start: c.start, End: c.end}
		change := &protocol.TextDocumentContentChangePartial{Range: replaced, Text: "X"}
		if got := string(newText([]byte(c.text)).with(change).data); got != c.want {
			t.Errorf("%q from %v to %v: got %q, want %q", c.text, c.start, c.end, got, c.want)
		}
	}
}
