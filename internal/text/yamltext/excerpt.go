package yamltext

import (
	"strings"
	"unicode/utf8"
)

// excerptReach is how many bytes of a long line are shown on each side of a span's start.
const excerptReach = 120

// Excerpt is the line on which a span starts. Caret and Width say what to underline, in characters.
type Excerpt struct {
	Text         string
	Caret, Width int
}

// ExcerptRange returns the offsets of the text that Excerpt shows.
func (s Span) ExcerptRange() (from, to int) {
	text := s.Document.Body()
	earliest := max(0, s.From-excerptReach)
	latest := min(len(text), s.From+excerptReach)
	return earliest + lineStart(text[earliest:], s.From-earliest), LineEnd(text[:latest], s.From)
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
