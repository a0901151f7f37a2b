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
	// open has the block collections that a later line may add to, the outermost first.
	open []level
	// hasColon tells a whole key from a word that stands alone.
	hasColon map[*yaml.Node]bool
	// blocks has the lines of each block scalar, with their indentation.
	blocks map[*yaml.Node][]byte
	// aroundCursor has the values of the block scalars that are read as YAML.
	aroundCursor []*yaml.Node
	// found is the word at the cursor, once the scan has passed it.
	found *yaml.Node
	token Token
}

// nowhere is a cursor that no word has.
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

// isAt reports whether one of some characters stands at an offset. The end of the text counts as a line break.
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

// skipBlanks goes to the next word or sign of the line, and reports whether there is one.
// It stops at the cursor if an empty word may stand there, before one of some signs.
func (s *scanner) skipBlanks(signs string) bool {
	next := s.afterBlanks(s.offset)
	isEnd := s.isAt(next, breaks+"#")
	if s.found == nil && s.offset <= s.cursor && s.cursor <= next && (isEnd || s.isAt(next, signs)) {
		if s.cursor < next || !s.isAt(next, "#") {
			s.moveTo(s.cursor)
			return true
		}
	}
	s.moveTo(next)
	return !isEnd
}

// take goes past a sign that a blank or the line's end follows.
func (s *scanner) take(sign string) bool {
	end := s.offset + len(sign)
	if !bytes.HasPrefix(s.text[s.offset:], []byte(sign)) || !s.isAt(end, blanks+breaks) {
		return false
	}
	s.moveTo(end)
	return true
}

// takeColon goes past the colon of a key, if it has one.
func (s *scanner) takeColon(key *yaml.Node) bool {
	if next := s.afterBlanks(s.offset); s.isAt(next, ":") {
		s.moveTo(next + 1)
		s.hasColon[key] = true
	}
	return s.hasColon[key]
}

// takeProperties goes past a tag and an anchor, and gives the anchor's name.
func (s *scanner) takeProperties(signs string) (anchor string) {
	for s.skipBlanks(signs) && s.isAt(s.offset, "&!") {
		end := s.offset
		for !s.isAt(end, blanks+breaks+signs) {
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

// word reads a scalar. It ends with its line at the latest, and before one of some signs unless it is in quotes.
func (s *scanner) word(signs string) *yaml.Node {
	n, first := s.newNode(yaml.ScalarNode), s.offset
	var token Token
	var end int
	if s.isAt(first, `"'`) {
		token.Quote = string(s.text[first])
		s.moveTo(first + 1)
		end, token.IsClosed = s.quotedEnd(token.Quote, signs)
	} else {
		end = s.plainEnd(signs)
		token.NeedsSpace = first > 0 && s.isAt(first-1, ":-")
	}
	n.Value, n.Style = string(s.text[s.offset:end]), quoteStyles[token.Quote]
	token.Word, token.Start = n.Value, s.position
	s.moveTo(end)
	token.End = s.position
	if token.IsClosed {
		s.moveTo(end + 1)
	}
	if s.found == nil && first <= s.cursor && s.cursor <= s.offset {
		s.found, s.token = n, token
	}
	return n
}

func (s *scanner) plainEnd(signs string) (end int) {
	end = s.offset
	for at := end; !s.isAt(at, breaks+signs); {
		switch {
		case s.isAt(at, ":") && s.isAt(at+1, blanks+breaks+signs), s.isAt(at, "#") && at > end:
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

// quotedEnd is the offset of the closing quote. Without one, the word ends as if it had no quotes.
func (s *scanner) quotedEnd(quote, signs string) (end int, isClosed bool) {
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
			return s.plainEnd(signs), false // that quote opens another word
		default:
			at++
		}
	}
	return s.plainEnd(signs), false
}
