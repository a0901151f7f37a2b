package yamltext

import (
	"bytes"
	"sort"

	"go.yaml.in/yaml/v3"
)

// Span is a stretch of a document's text. It does not keep the document's tree alive.
type Span struct {
	Document *Document
	// From and To are offsets in the document's body.
	From, To int
	// Line and Column are the position of From in the source, as an editor shows it.
	Line, Column int
}

// SpanOf returns the span of a scalar, or of the first character of a collection.
func (t *Tree) SpanOf(n *yaml.Node) Span {
	from := t.index().offset(n)
	if n.Kind != yaml.ScalarNode {
		return t.spanAt(from, from+1)
	}
	return t.spanAt(from, t.index().end(n))
}

// FirstSpan returns the span of the first character of the document's content.
func (t *Tree) FirstSpan() Span {
	from := t.index().skipBlank(0)
	return t.spanAt(from, from+1)
}

func (t *Tree) spanAt(from, to int) Span {
	line, column := t.index().position(from)
	if line == 1 {
		column += int(t.Document.column)
	}
	return Span{
		Document: t.Document,
		From:     from,
		To:       max(from, to),
		Line:     line + int(t.Document.line),
		Column:   column,
	}
}

// In returns the same span in another document that has the same body.
func (s Span) In(other *Document) Span {
	if s.Line == int(s.Document.line)+1 {
		s.Column += int(other.column - s.Document.column)
	}
	s.Line += int(other.line - s.Document.line)
	s.Document = other
	return s
}

// Spans returns a function that makes a span from two offsets on one line of the source. The text need not be YAML.
func (s *Source) Spans() func(from, to int) Span {
	documents := s.Documents()
	index := newTextIndex(s.Text)
	return func(from, to int) Span {
		next := sort.Search(len(documents), func(i int) bool { return documents[i].body > from })
		document := documents[max(0, next-1)]
		inBody := func(offset int) int { return min(max(0, offset-document.body), len(document.Body())) }
		line, column := index.position(from)
		return Span{Document: document, From: inBody(from), To: inBody(to), Line: line, Column: column}
	}
}

// Within converts inner, a span in the value of a | block, to a span in the file. The receiver is the span of the
// block's key or header. It reports false for a scalar of any other style, whose lines do not match the file's.
func (s Span) Within(inner Span) (Span, bool) {
	text, innerText := s.Document.Body(), inner.Document.Body()
	start := s.From
	for range inner.Line {
		next := bytes.IndexByte(text[start:], '\n')
		if next < 0 {
			return s, false
		}
		start += next + 1
	}
	innerStart := lineStart(innerText, inner.From)
	line := text[start:LineEnd(text, start)]
	innerLine := innerText[innerStart:LineEnd(innerText, innerStart)]
	indentation, same := bytes.CutSuffix(line, innerLine)
	isIndented := same && len(bytes.TrimLeft(indentation, " ")) == 0
	if !isIndented || !bytes.Contains(text[s.From:LineEnd(text, s.From)], []byte("|")) {
		return s, false
	}
	from := start + len(indentation) + inner.From - innerStart
	to := min(from+inner.To-inner.From, start+len(line))
	return Span{
		Document: s.Document,
		From:     from,
		To:       to,
		Line:     s.Line + inner.Line,
		Column:   inner.Column + len(indentation),
	}, true
}
