package yamltext

import (
	"bytes"
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// scalar reads a quoted one, or the first line of a plain one.
func (p *ordinaryParser) scalar(inFlow bool) *yaml.Node {
	switch first := p.text[p.at]; {
	case first == '"' || first == '\'':
		return p.quoted(first, inFlow)
	case isLetter(first):
	case p.isAt('-'), strings.IndexByte("?:,[]{}#&*!|>%@`<\n", first) >= 0:
		return nil
	}
	n, start := p.newNode(yaml.ScalarNode, ""), p.at
	p.at += plainLength(p.text[start:], inFlow)
	word := p.recent.find(bytes.TrimRight(p.text[start:p.at], " "))
	n.Value, n.Tag = word.text, word.tag
	return n
}

// wholeScalar adds the further lines of a plain scalar that is a value in a block, and goes on to the next content.
func (p *ordinaryParser) wholeScalar(n *yaml.Node, parentIndent int) *yaml.Node {
	var value []byte
	for n != nil && n.Style == 0 && p.text[p.at] == '\n' {
		folded := p.foldLines()
		if p.column() <= parentIndent || p.at == len(p.text) || p.text[p.at] == '#' {
			p.skipToContent()
			return withText(n, value)
		}
		start := p.at
		p.at += plainLength(p.text[start:], false)
		value = append(append(value, folded...), bytes.TrimRight(p.text[start:p.at], " ")...)
	}
	return p.endOfLine(withText(n, value))
}

// withText adds to a plain scalar.
func withText(n *yaml.Node, more []byte) *yaml.Node {
	if more != nil {
		n.Value += string(more)
		n.Tag = plainTag(n.Value)
	}
	return n
}

// foldLines goes from a line's end to the next text. It gives a space, or a line feed for each blank line.
func (p *ordinaryParser) foldLines() string {
	first := p.line
	for p.at < len(p.text) && p.text[p.at] == '\n' {
		if p.nextLine(); p.at < len(p.text) {
			p.skipSpaces()
		}
	}
	return cmp.Or(strings.Repeat("\n", p.line-first-1), " ")
}

// mayEndPlain lets most characters pass with one test.
var mayEndPlain = [256]bool{'\n': true, ':': true, '#': true, ',': true, '?': true, '[': true, ']': true, '{': true, '}': true}

// plainLength measures the plain scalar that text starts with, with any spaces after it.
// The text must end in a line feed and not start with #, since the bytes beside a colon or a # are read.
func plainLength(text []byte, inFlow bool) (length int) {
	for !mayEndPlain[text[length]] || !endsPlain(text, length, inFlow) {
		length++
	}
	return length
}

// endsPlain decides about one of the characters in mayEndPlain.
func endsPlain(text []byte, at int, inFlow bool) bool {
	switch text[at] {
	case '\n':
		return true
	case ':':
		return isSpace(text[at+1])
	case '#':
		return text[at-1] == ' '
	}
	return inFlow
}

// ordinaryEscapes are those within double quotes, by the character after the backslash.
var ordinaryEscapes = map[byte]byte{'"': '"', '\\': '\\', ' ': ' ', 'n': '\n', 't': '\t'}

func (p *ordinaryParser) quoted(quote byte, inFlow bool) *yaml.Node {
	n := p.newNode(yaml.ScalarNode, yamlnode.StringTag)
	n.Style = yaml.DoubleQuotedStyle
	if quote == '\'' {
		n.Style = yaml.SingleQuotedStyle
	}
	// kept is how much of the value stays if its line ends next, which drops the spaces before it.
	value, kept := make([]byte, 0, 64), 0
	for p.at++; p.at < len(p.text); {
		c, isEscape := p.text[p.at], quote == '"' && p.text[p.at] == '\\'
		switch {
		case c == '\n':
			value = append(value[:kept], p.foldLines()...)
		case isEscape && p.text[p.at+1] == '\n':
			p.at++
			value = append(value, strings.Trim(p.foldLines(), " ")...)
		case isEscape && ordinaryEscapes[p.text[p.at+1]] == 0:
			return nil
		case isEscape:
			value = append(value, ordinaryEscapes[p.text[p.at+1]])
			p.at += 2
		case c == quote && (quote == '"' || p.text[p.at+1] != quote):
			p.at++
			n.Value = string(value)
			if n.Line != p.line && (inFlow || !p.endsLine()) { // a key must be on one line
				return nil
			}
			return n
		case c == quote:
			value = append(value, c)
			p.at += 2
		default:
			value = append(value, c)
			p.at++
		}
		if c != ' ' {
			kept = len(value)
		}
	}
	return nil
}

// literal reads a | or |- block whose first line is not blank, and goes on to the next content.
func (p *ordinaryParser) literal(parentIndent int) *yaml.Node {
	n := p.newNode(yaml.ScalarNode, yamlnode.StringTag)
	p.at++
	stripped := p.takes('-')
	if !p.endsLine() {
		return nil
	}
	p.nextLine()
	indent, isBlank := p.measureLine()
	if isBlank || indent <= parentIndent || indent == 0 {
		return nil
	}
	var value []byte
	for p.at < len(p.text) {
		spaces, isBlank := p.measureLine()
		if spaces < indent && !isBlank {
			break
		}
		start := p.at + min(spaces, indent)
		p.nextLine()
		value = append(value, p.text[start:p.at]...)
	}
	value = bytes.TrimRight(value, "\n")
	if !stripped {
		value = append(value, '\n')
	}
	n.Value, n.Style = string(value), yaml.LiteralStyle
	p.skipToContent()
	return n
}

// measureLine counts the spaces that start here, and says whether nothing else follows.
func (p *ordinaryParser) measureLine() (spaces int, isBlank bool) {
	rest := bytes.TrimLeft(p.text[p.at:], " ")
	return len(p.text) - p.at - len(rest), len(rest) == 0 || rest[0] == '\n'
}
