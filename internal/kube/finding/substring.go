package finding

import (
	"bytes"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Substring is the part Value[From:To] of a string value, such as a word of a script. It lies within one line.
type Substring struct {
	Value    string
	From, To int
}

// In finds the substring in the source where its value is written, in any YAML style.
// The value must start at or after the offset.
func (s Substring) In(source *yamltext.Source, offset int) (yamltext.Span, bool) {
	text := s.Value[s.From:s.To]
	for range strings.Count(s.Value[:s.From], text) + 1 {
		next := bytes.Index(source.Text[offset:], []byte(text))
		if next < 0 {
			return yamltext.Span{}, false
		}
		offset += next + len(text)
	}
	return source.Spans()(offset-len(text), offset), true
}

// beforeValue matches a field's key and a block scalar's header, which the search for a substring must skip.
var beforeValue = lazy.Regexp(`^([\w./-]+: +)?([|>].*)?`)

// Narrowed narrows the location of a value to a substring of it, if the value itself is written there.
func (l Location) Narrowed(substring Substring) Location {
	document := l.Span.Document
	if substring.From == substring.To || !l.Exact || document == nil {
		return l
	}
	start := l.Span.From + len(beforeValue().Find(document.Body()[l.Span.From:]))
	span, found := substring.In(document.Source, document.Offset()+start)
	if found && span.Document.Offset() == document.Offset() {
		l.Span = span
		l.Exact = false
	}
	return l
}
