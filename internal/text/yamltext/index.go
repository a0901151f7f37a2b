package yamltext

import (
	"bytes"
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// textIndex finds nodes in a document's text. The parser gives only where a node
// starts, and counts characters, not bytes.
type textIndex struct {
	text []byte
	// starts has the character at which each of the parser's lines starts. It
	// also breaks lines at U+0085, U+2028 and U+2029, which editors do not.
	starts []int
	// newlines has the offset of each line feed.
	newlines []int
	// wide has each multi-byte character.
	wide []wideRune
}

// wideRune is the character number and byte offset that follow a multi-byte character.
type wideRune struct{ character, offset int }

func newTextIndex(text []byte) *textIndex {
	lines := bytes.Count(text, []byte("\n"))
	p := &textIndex{text: text, starts: make([]int, 1, lines+1), newlines: make([]int, 0, lines)}
	for offset, character := 0, 0; offset < len(text); {
		r, size := rune(text[offset]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text[offset:])
			p.wide = append(p.wide, wideRune{character + 1, offset + size})
		}
		offset, character = offset+size, character+1
		switch r {
		case '\n':
			p.newlines = append(p.newlines, offset-1)
			p.starts = append(p.starts, character)
		case '\r', '\u0085', '\u2028', '\u2029':
			if r != '\r' || offset == len(text) || text[offset] != '\n' {
				p.starts = append(p.starts, character)
			}
		}
	}
	return p
}

// offset is where n starts, its anchor and tag included.
func (p *textIndex) offset(n *yaml.Node) int {
	if n.Line < 1 {
		return 0
	}
	if n.Line > len(p.starts) {
		return len(p.text)
	}
	offset := p.starts[n.Line-1] + n.Column - 1
	if i := sort.Search(len(p.wide), func(i int) bool { return p.wide[i].character > offset }); i > 0 {
		offset += p.wide[i-1].offset - p.wide[i-1].character
	}
	return min(offset, len(p.text))
}

func (p *textIndex) position(offset int) (line, column int) {
	characterAt := func(offset int) int {
		if i := sort.Search(len(p.wide), func(i int) bool { return p.wide[i].offset > offset }); i > 0 {
			return offset - p.wide[i-1].offset + p.wide[i-1].character
		}
		return offset
	}
	return sort.SearchInts(p.newlines, offset) + 1, characterAt(offset) - characterAt(p.lineStart(offset)) + 1
}

func (p *textIndex) lineStart(offset int) int {
	if i := sort.SearchInts(p.newlines, offset); i > 0 {
		return p.newlines[i-1] + 1
	}
	return 0
}

// indentation is the white space that starts the line, and whether offset directly follows it.
func (p *textIndex) indentation(offset int) (indent string, first bool) {
	start := p.lineStart(offset)
	end := start
	for end < offset && (p.text[end] == ' ' || p.text[end] == '\t') {
		end++
	}
	return string(p.text[start:end]), end == offset
}

// skipBlank passes white space and comments.
func (p *textIndex) skipBlank(at int) int {
	for at = skipSpace(p.text, at); at < len(p.text) && p.text[at] == '#'; {
		at = skipSpace(p.text, LineEnd(p.text, at))
	}
	return at
}

// afterProperties is the end of n's anchor and tag, or its start without them.
func (p *textIndex) afterProperties(n *yaml.Node) int {
	at := p.offset(n)
	for _, present := range []bool{n.Anchor != "", n.Style&yaml.TaggedStyle != 0} {
		if !present {
			continue
		}
		at = p.skipBlank(at)
		if at < len(p.text) && p.text[at] == '&' {
			at = min(len(p.text), at+1+len(n.Anchor))
			continue
		}
		for at < len(p.text) && !isSpace(p.text[at]) {
			at++
		}
	}
	return at
}

func isEmptyScalar(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
}

// start is where n's own text begins.
func (p *textIndex) start(n *yaml.Node) int {
	if isEmptyScalar(n) {
		return p.afterProperties(n)
	}
	return p.skipBlank(p.afterProperties(n))
}

// end is the offset after an original node's last character.
func (p *textIndex) end(n *yaml.Node) int {
	at := p.start(n)
	switch {
	case n.Kind == yaml.AliasNode:
		return at + 1 + len(n.Value)
	case n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		return p.endOfQuoted(at)
	case isBlockScalar(n):
		return p.endOfBlockScalar(at, n.Value)
	case n.Kind == yaml.ScalarNode:
		return p.pass(at, n.Value)
	case len(n.Content) == 0:
		return p.endOfBrackets(at + 1)
	}
	var last int
	if final := len(n.Content) - 1; yamlnode.IsMapping(n) {
		last = p.valueEnd(n.Content[final-1], n.Content[final])
	} else {
		last = p.end(n.Content[final])
	}
	if p.isBracketed(n) {
		return p.endOfBrackets(last)
	}
	return last
}

// valueEnd is the end of a mapping's entry. The parser puts an empty value at whatever follows it.
func (p *textIndex) valueEnd(key, value *yaml.Node) int {
	if !isEmptyScalar(value) || value.Anchor != "" || value.Style != 0 {
		return p.end(value)
	}
	end := p.end(key)
	if colon := p.skipBlank(end); colon < len(p.text) && p.text[colon] == ':' {
		return colon + 1
	}
	return end
}

// keyStart includes the "? " that emitters put before a long key.
func (p *textIndex) keyStart(key *yaml.Node) int {
	at := p.offset(key)
	if before := bytes.TrimRight(p.text[:at], " "); bytes.HasSuffix(before, []byte("?")) {
		return len(before) - 1
	}
	return at
}

func isBlockCollection(n *yaml.Node) bool { return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 }

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// isBracketed is false for block collections, and for the mapping in [key: value].
func (p *textIndex) isBracketed(n *yaml.Node) bool {
	at := p.start(n)
	return n.Style&yaml.FlowStyle != 0 && at < len(p.text) && p.text[at] == yamlnode.Brackets(n)[0]
}

func (p *textIndex) endOfBrackets(at int) int {
	for at = p.skipBlank(at); at < len(p.text) && (p.text[at] == ',' || p.text[at] == ':'); {
		at = p.skipBlank(at + 1)
	}
	return min(len(p.text), at+1)
}

func (p *textIndex) endOfQuoted(open int) int {
	for at := open + 1; at < len(p.text); at++ {
		switch quote := p.text[open]; {
		case quote == '"' && p.text[at] == '\\', quote == '\'' && bytes.HasPrefix(p.text[at:], []byte("''")):
			at++
		case p.text[at] == quote:
			return at + 1
		}
	}
	return len(p.text)
}

func (p *textIndex) endOfBlockScalar(header int, value string) int {
	at := LineEnd(p.text, p.pass(LineEnd(p.text, header), value))
	// Blank lines at the end can be part of the value.
	trailing := strings.Count(value[len(strings.TrimRight(value, " \t\n")):], "\n")
	if !strings.HasSuffix(value, "\n") || strings.TrimSpace(value) == "" {
		trailing++
	}
	for ; trailing > 1; trailing-- {
		next := bytes.IndexByte(p.text[at:], '\n')
		if next < 0 {
			break
		}
		at = LineEnd(p.text, at+next+1)
	}
	return at
}

// pass goes over an unescaped scalar. Folding changes only white space, so it counts the rest.
func (p *textIndex) pass(at int, value string) int {
	for i := range len(value) {
		if !isSpace(value[i]) {
			at = min(len(p.text), skipSpace(p.text, at)+1)
		}
	}
	return at
}

// stretch is a mapping's entry from its key, or a sequence's item from its dash.
type stretch struct{ from, to int }

func (p *textIndex) spans(collection *yaml.Node) []stretch {
	var spans []stretch
	at := p.afterProperties(collection)
	for i, child := range collection.Content {
		switch {
		case yamlnode.IsMapping(collection) && i%2 == 0:
			continue
		case yamlnode.IsMapping(collection):
			key := collection.Content[i-1]
			spans = append(spans, stretch{p.keyStart(key), p.valueEnd(key, child)})
			continue
		case collection.Style&yaml.FlowStyle != 0:
			at = p.offset(child)
		default:
			at = p.skipBlank(at)
		}
		spans = append(spans, stretch{at, p.end(child)})
		at = spans[len(spans)-1].to
	}
	return spans
}
