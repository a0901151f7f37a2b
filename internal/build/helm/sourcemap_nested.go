package helm

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// inner returns the field that a finding is about within a string that contains YAML, such as helm.values.
// It is not found if the bytes of the text cannot be traced to what the template wrote.
func (f field) inner() (_ field, found bool) {
	text := f.node()
	if f.Inner == nil || text == nil || text.Line == 0 {
		return field{}, false
	}
	parsed := f.Inner.Span.Document
	span := f.Object.Tree.SpanOf(text)
	if string(parsed.Source.Text) != text.Value { // something has changed it since
		return field{}, false
	}
	start := f.Span.Document.Offset() + span.From
	inner := field{Field: *f.Inner, document: f.document}
	if text.Style&yaml.LiteralStyle != 0 {
		block := f.Span.Document.Source.Text[start:]
		inner.inPrinted = func(offset int) int {
			return start + offsetInBlock(block, text.Value, parsed.Offset()+offset)
		}
		return inner, true
	}
	// Escapes shift the bytes of a quoted text.
	// That does not matter if one action wrote all of it, as with toYaml and quote.
	first := f.originOf(text)
	inner.inPrinted = func(int) int { return start + 1 }
	inner.isInQuotes = true
	return inner, first.isAction() && first.writer().piece == f.originAt(span.To-2).writer().piece
}

// offsetInBlock converts an offset in a text to one in the | block that spells it. The block starts with its header.
func offsetInBlock(block []byte, text string, offset int) (at int) {
	offset = min(offset, len(text))
	before := strings.Count(text[:offset], "\n") + 1
	rest, _, _ := strings.Cut(text[offset:], "\n")
	for line := range bytes.Lines(block) {
		if before == 0 {
			return at + len(bytes.TrimRight(line, "\r\n")) - len(rest)
		}
		at += len(line)
		before--
	}
	return at
}

// isWholeText reports whether a setting has all the text of a field, so that their lines correspond.
func (f field) isWholeText(s *setting) bool {
	return s != nil && s.node().Kind == yaml.ScalarNode && isAlike(f.node(), s.node())
}

// hasKeyOf reports whether a field has its key from a setting, and not from the template.
func (f field) hasKeyOf(s *setting) bool {
	last := f.Steps[len(f.Steps)-1]
	if !yamlnode.IsMapping(last.Parent) {
		return true
	}
	return f.originOf(last.Label()).isAction() && slices.Contains(s.keys, last.Key())
}
