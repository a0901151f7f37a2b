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
	// starts contains the character number at which each line starts, as the parser counts lines.
	// Unlike an editor, the parser also breaks lines at U+0085, U+2028 and U+2029.
	starts []int
	// newlines contains the offset of each line feed.
	newlines []int
	// wide lists the multi-byte characters.
	wide []wideRune
}

// wideRune is the character number and byte offset that follow a multi-byte character.
type wideRune struct{ character, offset int }

func newTextIndex(text []byte) *textIndex {
	lines := bytes.Count(text, []byte("\n"))
	x := &textIndex{text: text, starts: make([]int, 1, lines+1), newlines: make([]int, 0, lines)}
	for offset, character := 0, 0; offset < len(text); {
		r := rune(text[offset])
		size := 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text[offset:])
			x.wide = append(x.wide, wideRune{character + 1, offset + size})
		}
		offset += size
		character++
		switch r {
		case '\n':
			x.newlines = append(x.newlines, offset-1)
			x.starts = append(x.starts, character)
		case '\r', '\u0085', '\u2028', '\u2029':
			if r != '\r' || offset == len(text) || text[offset] != '\n' {
				x.starts = append(x.starts, character)
			}
		}
	}
	return x
}

// offset returns where n starts, including its anchor and tag.
func (x *textIndex) offset(n *yaml.Node) int {
	if n.Line < 1 {
		return 0
	}
	if n.Line > len(x.starts) {
		return len(x.text)
	}
	offset := x.starts[n.Line-1] + n.Column - 1
	if i := sort.Search(len(x.wide), func(i int) bool { return x.wide[i].character > offset }); i > 0 {
		offset += x.wide[i-1].offset - x.wide[i-1].character
	}
	return min(offset, len(x.text))
}

// position converts an offset to a line and a column as an editor counts them.
func (x *textIndex) position(offset int) (line, column int) {
	characterAt := func(offset int) int {
		if i := sort.Search(len(x.wide), func(i int) bool { return x.wide[i].offset > offset }); i > 0 {
			return offset - x.wide[i-1].offset + x.wide[i-1].character
		}
		return offset
	}
	line = sort.SearchInts(x.newlines, offset) + 1
	column = characterAt(offset) - characterAt(x.lineStart(offset)) + 1
	return line, column
}

func (x *textIndex) lineStart(offset int) int {
	if i := sort.SearchInts(x.newlines, offset); i > 0 {
		return x.newlines[i-1] + 1
	}
	return 0
}

// indentation returns the white space that starts offset's line, and whether offset directly follows it.
func (x *textIndex) indentation(offset int) (indent string, first bool) {
	start := x.lineStart(offset)
	end := start
	for end < offset && (x.text[end] == ' ' || x.text[end] == '\t') {
		end++
	}
	return string(x.text[start:end]), end == offset
}

// skipBlank skips white space and comments.
func (x *textIndex) skipBlank(at int) int {
	for at = skipSpace(x.text, at); at < len(x.text) && x.text[at] == '#'; {
		at = skipSpace(x.text, LineEnd(x.text, at))
	}
	return at
}

// afterProperties returns the end of n's anchor and tag, or n's start if it has neither.
func (x *textIndex) afterProperties(n *yaml.Node) int {
	at := x.offset(n)
	for _, present := range []bool{n.Anchor != "", n.Style&yaml.TaggedStyle != 0} {
		if !present {
			continue
		}
		at = x.skipBlank(at)
		if at < len(x.text) && x.text[at] == '&' {
			at = min(len(x.text), at+1+len(n.Anchor))
			continue
		}
		for at < len(x.text) && !isSpace(x.text[at]) {
			at++
		}
	}
	return at
}

func isEmptyScalar(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
}

// start returns where n's own text begins, after its anchor and tag.
func (x *textIndex) start(n *yaml.Node) int {
	if isEmptyScalar(n) {
		return x.afterProperties(n)
	}
	return x.skipBlank(x.afterProperties(n))
}

// end returns the offset after an original node's last character.
func (x *textIndex) end(n *yaml.Node) int {
	at := x.start(n)
	switch {
	case n.Kind == yaml.AliasNode:
		return at + 1 + len(n.Value)
	case n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		return x.endOfQuoted(at)
	case isBlockScalar(n):
		return x.endOfBlockScalar(at, n.Value)
	case n.Kind == yaml.ScalarNode:
		return x.endOfUnescaped(at, n.Value)
	case len(n.Content) == 0:
		return x.endOfBrackets(at + 1)
	}
	var last int
	if final := len(n.Content) - 1; yamlnode.IsMapping(n) {
		last = x.valueEnd(n.Content[final-1], n.Content[final])
	} else {
		last = x.end(n.Content[final])
	}
	if x.isBracketed(n) {
		return x.endOfBrackets(last)
	}
	return last
}

// valueEnd returns the end of a mapping's entry. An empty value needs care: the parser places it at the next token.
func (x *textIndex) valueEnd(key, value *yaml.Node) int {
	if !isEmptyScalar(value) || value.Anchor != "" || value.Style != 0 {
		return x.end(value)
	}
	end := x.end(key)
	if colon := x.skipBlank(end); colon < len(x.text) && x.text[colon] == ':' {
		return colon + 1
	}
	return end
}

// keyStart returns where a key starts, including the "? " that emitters put before a long key.
func (x *textIndex) keyStart(key *yaml.Node) int {
	at := x.offset(key)
	if before := bytes.TrimRight(x.text[:at], " "); bytes.HasSuffix(before, []byte("?")) {
		return len(before) - 1
	}
	return at
}

func isBlockCollection(n *yaml.Node) bool { return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 }

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// isBracketed reports whether a collection has brackets of its own. The mapping in [key: value] does not.
func (x *textIndex) isBracketed(n *yaml.Node) bool {
	at := x.start(n)
	return n.Style&yaml.FlowStyle != 0 && at < len(x.text) && x.text[at] == yamlnode.Brackets(n)[0]
}

func (x *textIndex) endOfBrackets(at int) int {
	for at = x.skipBlank(at); at < len(x.text) && (x.text[at] == ',' || x.text[at] == ':'); {
		at = x.skipBlank(at + 1)
	}
	return min(len(x.text), at+1)
}

func (x *textIndex) endOfQuoted(open int) int {
	for at := open + 1; at < len(x.text); at++ {
		switch quote := x.text[open]; {
		case quote == '"' && x.text[at] == '\\', quote == '\'' && bytes.HasPrefix(x.text[at:], []byte("''")):
			at++
		case x.text[at] == quote:
			return at + 1
		}
	}
	return len(x.text)
}

func (x *textIndex) endOfBlockScalar(header int, value string) int {
	at := LineEnd(x.text, x.endOfUnescaped(LineEnd(x.text, header), value))
	// Blank lines at the end can be part of the value.
	trailing := strings.Count(value[len(strings.TrimRight(value, " \t\n")):], "\n")
	if !strings.HasSuffix(value, "\n") || strings.TrimSpace(value) == "" {
		trailing++
	}
	for ; trailing > 1; trailing-- {
		next := bytes.IndexByte(x.text[at:], '\n')
		if next < 0 {
			break
		}
		at = LineEnd(x.text, at+next+1)
	}
	return at
}

// endOfUnescaped returns the end of a scalar that starts at an offset and has no escapes.
// Folding changes only white space, so it counts the value's other bytes.
func (x *textIndex) endOfUnescaped(at int, value string) int {
	for i := range len(value) {
		if !isSpace(value[i]) {
			at = min(len(x.text), skipSpace(x.text, at)+1)
		}
	}
	return at
}

// byteRange is the bytes [from, to) of a text.
type byteRange struct{ from, to int }

// entryRanges returns the range of each entry of a collection. An entry starts at its key or its dash.
func (x *textIndex) entryRanges(collection *yaml.Node) []byteRange {
	var ranges []byteRange
	at := x.afterProperties(collection)
	for i, child := range collection.Content {
		switch {
		case yamlnode.IsMapping(collection) && i%2 == 0:
			continue
		case yamlnode.IsMapping(collection):
			key := collection.Content[i-1]
			ranges = append(ranges, byteRange{x.keyStart(key), x.valueEnd(key, child)})
			continue
		case collection.Style&yaml.FlowStyle != 0:
			at = x.offset(child)
		default:
			at = x.skipBlank(at)
		}
		ranges = append(ranges, byteRange{at, x.end(child)})
		at = ranges[len(ranges)-1].to
	}
	return ranges
}
