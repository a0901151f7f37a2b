package yamltext

import (
	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Word is a short scalar as it was written. It is found without parsing, so it may be in a template or in a | block.
type Word struct {
	// Text has no quotes. From and To are its offsets in the source's text.
	Text     string
	From, To int
	Quoted   bool
}

var (
	// A word has no escapes, anchor or tag, and nothing follows it that could continue it.
	wholeWord = lazy.Regexp(`^(?:"([\w.+/ -]+)"|'([\w.+/ -]+)'|([\w.+/-]+))(?:[ \t]*(?:$|[\r\n,:\]}])|[ \t]+#)`)
	afterKey  = lazy.Regexp(`^[ \t]*:(?:\s|#.*\n)*`)
)

// Word returns the key or the list item that the span starts with. It reports false for anything but a simple word.
func (s Span) Word() (Word, bool) { return s.wordAt(s.From) }

// Value is like Word, but returns the value of the span's key. A list item is its own value.
func (s Span) Value() (Word, bool) {
	if colon := afterKey().Find(s.Document.Body()[s.To:]); colon != nil {
		return s.wordAt(s.To + len(colon))
	}
	return s.Word()
}

func (s Span) wordAt(at int) (Word, bool) {
	text := s.Document.Body()[at:]
	match := wholeWord().FindSubmatchIndex(text)
	for group := 2; group < len(match); group += 2 {
		if from, to := match[group], match[group+1]; from >= 0 {
			start := s.Document.Offset() + at
			return Word{Text: string(text[from:to]), From: start + from, To: start + to, Quoted: from > 0}, true
		}
	}
	return Word{}, false
}
