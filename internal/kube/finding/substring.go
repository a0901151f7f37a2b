package finding

import (
	"bytes"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Substring is a stretch of a text value, such as a word of a script. It lies within one line.
type Substring struct {
	Value    string
	From, To int
}

// In looks for the part where its value is written, in whatever style. The value starts at or after the offset.
func (p Substring) In(source *yamltext.Source, offset int) (yamltext.Span, bool) {
	text := p.Value[p.From:p.To]
	for range strings.Count(p.Value[:p.From], text) + 1 {
		next := bytes.Index(source.Text[offset:], []byte(text))
		if next < 0 {
			return yamltext.Span{}, false
		}
		offset += next + len(text)
	}
	return source.Spans()(offset-len(text), offset), true
}

// beforeValue matches a field's key and a block's header, either of which may look like a part.
var beforeValue = lazy.Regexp(`^([\w./-]+: +)?([|>].*)?`)

// Narrowed moves the place of a value to a part of it, if the value is spelt out there.
func (p Location) Narrowed(part Substring) Location {
	document := p.Span.Document
	if part.From == part.To || !p.Exact || document == nil {
		return p
	}
	start := p.Span.From + len(beforeValue().Find(document.Body()[p.Span.From:]))
	span, found := part.In(document.Source, document.Offset()+start)
	if found && span.Document.Offset() == document.Offset() {
		p.Span, p.Exact = span, false
	}
	return p
}
