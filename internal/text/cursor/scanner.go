package cursor

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// scanner reads one document. Its offsets are those of the whole source.
type scanner struct {
	text     []byte
	offset   int
	position yamlnode.Position
	cursor   int

	root *yaml.Node
	// open contains the block collections that a later line may add to, the outermost first.
	open []level
	// hasColon marks the words that a colon follows, and that are therefore keys.
	hasColon map[*yaml.Node]bool
	// blocks contains the lines of each block scalar, with their indentation.
	blocks map[*yaml.Node][]byte
	// aroundCursor lists the block scalars that contain the cursor, and so are read as YAML.
	aroundCursor []*yaml.Node
	// found is the word at the cursor, once the scan has passed it.
	found *yaml.Node
	token Token
}

// nowhere is a cursor offset that is in no word.
const nowhere = -1

func newScanner(document *yamltext.Document, cursor int) *scanner {
	text := document.Source.Text[:document.Offset()+len(document.Body())]
	return &scanner{
		text:     text,
		offset:   document.Offset(),
		position: positionOf(text, document.Offset()),
		cursor:   cursor,
		hasColon: map[*yaml.Node]bool{},
		blocks:   map[*yaml.Node][]byte{},
	}
}

func (s *scanner) moveTo(offset int) {
	s.position = advance(s.position, s.text[s.offset:offset])
	s.offset = offset
}

// isAt reports whether the byte at offset is one of characters. The end of the text counts as a line break.
func (s *scanner) isAt(offset int, characters string) bool {
	if offset >= len(s.text) {
		return strings.Contains(characters, "\n")
	}
	return strings.IndexByte(characters, s.text[offset]) >= 0
}

const (
	blanks     = " \t"
	breaks     = "\r\n"
	flowEnds   = ",]}"
	flowStarts = "[{"
)

func (s *scanner) afterBlanks(offset int) int {
	for s.isAt(offset, blanks) {
		offset++
	}
	return offset
}

// skipBlanks moves to the next word or punctuation on the line, and reports whether there is any. It stops at
// the cursor if the user may be about to type a word there: before the end of the line, or before one of delimiters.
func (s *scanner) skipBlanks(delimiters string) bool {
	next := s.afterBlanks(s.offset)
	isEnd := s.isAt(next, breaks+"#")
	if s.found == nil && s.offset <= s.cursor && s.cursor <= next && (isEnd || s.isAt(next, delimiters)) {
		if s.cursor < next || !s.isAt(next, "#") {
			s.moveTo(s.cursor)
			return true
		}
	}
	s.moveTo(next)
	return !isEnd
}

// take skips sign if it comes next and a blank or the end of the line follows it.
func (s *scanner) take(sign string) bool {
	end := s.offset + len(sign)
	if !bytes.HasPrefix(s.text[s.offset:], []byte(sign)) || !s.isAt(end, blanks+breaks) {
		return false
	}
	s.moveTo(end)
	return true
}

// takeColon skips the colon after a key, and reports whether there is one.
func (s *scanner) takeColon(key *yaml.Node) bool {
	if next := s.afterBlanks(s.offset); s.isAt(next, ":") {
		s.moveTo(next + 1)
		s.hasColon[key] = true
	}
	return s.hasColon[key]
}

// takeProperties skips a tag and an anchor, and returns the anchor's name.
func (s *scanner) takeProperties(delimiters string) (anchor string) {
	for s.skipBlanks(delimiters) && s.isAt(s.offset, "&!") {
		end := s.offset
		for !s.isAt(end, blanks+breaks+delimiters) {
			end++
		}
		if s.text[s.offset] == '&' {
			anchor = string(s.text[s.offset+1 : end])
		}
		s.moveTo(end)
	}
	return anchor
}

func (s *scanner) isAtAction(offset int) bool { return bytes.HasPrefix(s.text[offset:], actionOpen) }

func (s *scanner) newNode(kind yaml.Kind) *yaml.Node {
	return &yaml.Node{Kind: kind, Line: s.position.Line, Column: s.position.Column}
}

var quoteStyles = map[string]yaml.Style{`"`: yaml.DoubleQuotedStyle, `'`: yaml.SingleQuotedStyle}

// word reads a scalar on one line. Unless the scalar is quoted, it also ends before any of delimiters.
func (s *scanner) word(delimiters string) *yaml.Node {
	n := s.newNode(yaml.ScalarNode)
	first := s.offset
	var token Token
	var end int
	if s.isAt(first, `"'`) {
		token.Quote = string(s.text[first])
		s.moveTo(first + 1)
		end, token.IsClosed = s.quotedEnd(token.Quote, delimiters)
	} else {
		end = s.plainEnd(delimiters)
		token.NeedsSpace = first > 0 && s.isAt(first-1, ":-")
	}
	n.Value = string(s.text[s.offset:end])
	n.Style = quoteStyles[token.Quote]
	token.Word = n.Value
	token.Start = s.position
	s.moveTo(end)
	token.End = s.position
	if token.IsClosed {
		s.moveTo(end + 1)
	}
	if s.found == nil && first <= s.cursor && s.cursor <= s.offset {
		s.found = n
		s.token = token
	}
	return n
}

func (s *scanner) plainEnd(delimiters string) (end int) {
	end = s.offset
	for at := end; !s.isAt(at, breaks+delimiters); {
		switch {
		case s.isAt(at, ":") && s.isAt(at+1, blanks+breaks+delimiters), s.isAt(at, "#") && at > end:
			return end
		case s.isAt(at, blanks):
			at++
			continue
		case s.isAtAction(at):
			at, _ = actionEnd(s.text, at)
		default:
			at++
		}
		end = at
	}
	return end
}

// quotedEnd returns the offset of the closing quote. If there is none, the word ends as if it had no quotes.
func (s *scanner) quotedEnd(quote, delimiters string) (end int, isClosed bool) {
	for at := s.offset; !s.isAt(at, breaks); {
		switch {
		case s.isAtAction(at):
			at, _ = actionEnd(s.text, at)
		case quote == `"` && s.isAt(at, `\`) && !s.isAt(at+1, breaks),
			quote == `'` && s.isAt(at, `'`) && s.isAt(at+1, `'`):
			at += 2
		case s.isAt(at, quote):
			if s.isAt(at+1, blanks+breaks+flowEnds+":") {
				return at, true
			}
			return s.plainEnd(delimiters), false // that quote opens another word
		default:
			at++
		}
	}
	return s.plainEnd(delimiters), false
}
