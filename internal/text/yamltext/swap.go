package yamltext

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// swapNames writes the most common edit, in which one name takes the place of another, as when an image gets a new tag.
// A name needs no quotes or escapes anywhere, so the text need not be read back. It reports false for any other edit.
func (t *Tree) swapNames() ([]edit, bool) {
	if !t.ordinary || t.HasAliases() {
		return nil, false
	}
	s := swapper{text: t.Document.Body(), line: 1}
	if !s.swap(t.typed, t.Root) || len(s.text)+s.growth > MaxObject {
		return nil, false
	}
	return s.edits, true
}

// swapper walks ordinary text, in which each character is one byte and each line ends in a line feed.
type swapper struct {
	text []byte
	// line is the number of the line that starts at lineStart.
	line, lineStart int
	edits           []edit
	growth          int
}

// swap records the edits, and reports false if anything but names differs.
func (s *swapper) swap(typed, wanted *yaml.Node) bool {
	switch {
	case typed.Kind != wanted.Kind || len(typed.Content) != len(wanted.Content):
		return false
	case typed.Line != wanted.Line || typed.Column != wanted.Column:
		return false // only the full writer can move an entry with its comments
	case typed.Kind == yaml.MappingNode && !sameKeys(typed, wanted):
		return false
	case typed.Kind == yaml.ScalarNode:
		return yamlnode.Equal(typed, wanted) || s.swapScalar(typed, wanted)
	}
	return slices.EqualFunc(typed.Content, wanted.Content, s.swap)
}

func (s *swapper) swapScalar(typed, wanted *yaml.Node) bool {
	if isBlockScalar(typed) || !isName(typed) || !isName(wanted) {
		return false
	}
	for ; s.line < typed.Line; s.line++ {
		s.lineStart += bytes.IndexByte(s.text[s.lineStart:], '\n') + 1
	}
	from := s.lineStart + typed.Column - 1
	if isQuoted := typed.Style != 0; isQuoted {
		from++
	}
	s.edits = append(s.edits, edit{from, from + len(typed.Value), wanted.Value})
	s.growth += len(wanted.Value) - len(typed.Value)
	return true
}

// isName reports whether a scalar is text such as "shop" or "example.com/shop:1.2", which is typed the same with any quotes or none.
func isName(n *yaml.Node) bool {
	text := n.Value
	if n.Tag != yamlnode.StringTag || retypable(text) || !isLetter(text[0]) || strings.HasSuffix(text, ":") {
		return false
	}
	for _, c := range []byte(text) {
		if !isLetter(c) && strings.IndexByte("0123456789-_./:@", c) < 0 {
			return false
		}
	}
	return true
}
