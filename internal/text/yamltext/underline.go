package yamltext

import (
	"bytes"
	"cmp"
	"unicode/utf8"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const quotedPattern = `"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'`

var (
	// firstWord matches a word, with any dashes and brackets that open a collection before it.
	firstWord = lazy.Regexp(`^(?:-[ \t]+|[\[{][ \t]*)*(?:` + quotedPattern + `|[\pL\pN_./-]+)`)
	// blockValue and flowValue match a colon and a scalar. In flow style, a comma or a bracket ends a plain scalar.
	blockValue = lazy.Regexp(`^[ \t]*:[ \t]*(?:` + quotedPattern + `|[^\s#\[{|>&](?:[ \t]*[^\s#,]|#|,+[ \t]*[^\s#,])*)`)
	flowValue  = lazy.Regexp(`^[ \t]*:[ \t]*(?:` + quotedPattern + `|[^\s#\[{&,\]}](?:[ \t]*[^\s#,\]}]|#)*)`)
)

// Start returns the position of the span's first character.
func (s Span) Start() yamlnode.Position { return yamlnode.Position{Line: s.Line, Column: s.Column} }

// End returns where an underline of the span ends, which is always on its first line. A span of one character,
// which marks the start of something such as a collection, is extended to a word. An empty span is extended to a line.
func (s Span) End() yamlnode.Position {
	if s.Document == nil || s.From >= len(s.Document.Body()) {
		return s.Start()
	}
	text := s.Document.Body()
	line := text[s.From:LineEnd(text, s.From)]
	size := min(s.To-s.From, len(line))
	if size == 1 {
		size = max(size, len(firstWord().Find(line)))
	}
	if size == 0 {
		size = len(line)
	}
	width := cmp.Or(utf8.RuneCount(bytes.TrimRight(line[:size], " \t")), size) // a tab may be the fault
	return yamlnode.Position{Line: s.Line, Column: s.Column + width}
}

// WithValue extends the span of a key over its value, if that is a scalar on the same line.
func (s Span) WithValue() Span {
	if s.Document == nil || s.To >= len(s.Document.Body()) { // a fault may be that the text ends
		return s
	}
	text := s.Document.Body()
	value := blockValue
	if before := text[lineStart(text, s.From):s.From]; bytes.ContainsAny(before, "{[") {
		value = flowValue
	}
	s.To += len(value().Find(text[s.To:LineEnd(text, s.To)]))
	return s
}
