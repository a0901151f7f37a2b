package yamltext

import (
	"bytes"
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Span is a stretch of a document's text. It does not keep the document's tree alive.
type Span struct {
	Document *Document
	// From and To are offsets in the document's body.
	From, To int
	// Line and Column are the place of From in the source, as an editor shows it.
	Line, Column int
}

// SpanOf covers a scalar, or the first character of a collection.
func (t *Tree) SpanOf(n *yaml.Node) Span {
	from := t.index().offset(n)
	if n.Kind != yaml.ScalarNode {
		return t.spanAt(from, from+1)
	}
	return t.spanAt(from, t.index().end(n))
}

// FirstSpan is where the document's content starts.
func (t *Tree) FirstSpan() Span {
	from := t.index().skipBlank(0)
	return t.spanAt(from, from+1)
}

func (t *Tree) spanAt(from, to int) Span {
	line, column := t.index().position(from)
	if line == 1 {
		column += int(t.Document.column)
	}
	return Span{Document: t.Document, From: from, To: max(from, to), Line: line + int(t.Document.line), Column: column}
}

// In gives the same stretch of another document that has the same body.
func (s Span) In(other *Document) Span {
	if s.Line == int(s.Document.line)+1 {
		s.Column += int(other.column - s.Document.column)
	}
	s.Line += int(other.line - s.Document.line)
	s.Document = other
	return s
}

// Spans gives a function that makes the span between two offsets of one line of the text, which need not be YAML.
func (s *Source) Spans() func(from, to int) Span {
	documents, index := s.Documents(), newTextIndex(s.Text)
	return func(from, to int) Span {
		document := documents[max(0, sort.Search(len(documents), func(i int) bool { return documents[i].body > from })-1)]
		line, column := index.position(from)
		size := len(document.Body())
		return Span{Document: document, From: min(max(0, from-document.body), size), To: min(max(0, to-document.body), size), Line: line, Column: column}
	}
}

// Original is the tree as it was written, with its aliases and duplicate keys. It must not be changed.
func (t *Tree) Original() *yaml.Node { return t.original }

// Within moves a span of the text that a | block holds to its place in the file. The receiver is the
// block's key or header. It reports false for text in any other style, whose lines are not those of the file.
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
	line, innerLine := text[start:LineEnd(text, start)], innerText[innerStart:LineEnd(innerText, innerStart)]
	indentation, same := bytes.CutSuffix(line, innerLine)
	if !same || len(bytes.TrimLeft(indentation, " ")) > 0 || !bytes.Contains(text[s.From:LineEnd(text, s.From)], []byte("|")) {
		return s, false
	}
	from := start + len(indentation) + inner.From - innerStart
	to := min(from+inner.To-inner.From, start+len(line))
	return Span{Document: s.Document, From: from, To: to, Line: s.Line + inner.Line, Column: inner.Column + len(indentation)}, true
}

// excerptReach is how many bytes of a long line are shown on each side of a span's start.
const excerptReach = 120

// Excerpt is the line on which a span starts. Caret and Width say what to underline, in characters.
type Excerpt struct {
	Text         string
	Caret, Width int
}

// ExcerptRange gives the offsets of the text that Excerpt shows.
func (s Span) ExcerptRange() (from, to int) {
	text := s.Document.Body()
	least, most := max(0, s.From-excerptReach), min(len(text), s.From+excerptReach)
	return least + lineStart(text[least:], s.From-least), LineEnd(text[:most], s.From)
}

// Excerpt cuts the span's line out of the text.
func (s Span) Excerpt() Excerpt {
	text := s.Document.Body()
	from, to := s.ExcerptRange()
	return Excerpt{
		Text:  strings.ToValidUTF8(string(text[from:to]), ""),
		Caret: utf8.RuneCountInString(strings.ToValidUTF8(string(text[from:s.From]), "")),
		Width: max(1, utf8.RuneCount(text[s.From:min(s.To, to)])),
	}
}

func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

// LineEnd is the offset of the line break that follows at, or else the end of the text.
func LineEnd(text []byte, at int) int {
	if i := bytes.IndexAny(text[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(text)
}
