package yamltext

import (
	"bytes"
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// scalar reads a quoted scalar, or the first line of a plain scalar.
func (p *ordinaryParser) scalar(inFlow bool) *yaml.Node {
	switch first := p.text[p.at]; {
	case first == '"' || first == '\'':
		return p.quoted(first, inFlow)
	case isLetter(first):
	case p.isAt('-'), strings.IndexByte("?:,[]{}#&*!|>%@`<\n", first) >= 0:
		return nil
	}
	n := p.newNode(yaml.ScalarNode, "")
	start := p.at
	p.at += plainLength(p.text[start:], inFlow)
	word := p.recent.find(bytes.TrimRight(p.text[start:p.at], " "))
	n.Value = word.text
	n.Tag = word.tag
	return n
}

// wholeScalar reads the remaining lines of a plain scalar in block context, and moves on to the next content.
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

// withText appends more text to a plain scalar, and resolves its tag again.
func withText(n *yaml.Node, more []byte) *yaml.Node {
	if more != nil {
		n.Value += string(more)
		n.Tag = plainTag(n.Value)
	}
	return n
}

// foldLines moves from the end of a line to the next text. It returns what YAML folds the line breaks into:
// a line feed for each blank line, or a space if there is no blank line.
func (p *ordinaryParser) foldLines() string {
	first := p.line
	for p.at < len(p.text) && p.text[p.at] == '\n' {
		if p.nextLine(); p.at < len(p.text) {
			p.skipSpaces()
		}
	}
	return cmp.Or(strings.Repeat("\n", p.line-first-1), " ")
}

// mayEndPlain marks the characters that can end a plain scalar, so that all others pass with one test.
var mayEndPlain = [256]bool{
	'\n': true, ':': true, '#': true,
	',': true, '?': true, '[': true, ']': true, '{': true, '}': true, // only in flow style
}

// plainLength measures the plain scalar that text starts with, with any spaces after it.
// The text must end in a line feed and not start with #, since the bytes beside a colon or a # are read.
func plainLength(text []byte, inFlow bool) (length int) {
	for !mayEndPlain[text[length]] || !endsPlain(text, length, inFlow) {
		length++
	}
	return length
}

// endsPlain reports whether text[at], which is marked in mayEndPlain, does end the scalar.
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

// ordinaryEscapes lists the supported escapes within double quotes, by the character after the backslash.
var ordinaryEscapes = map[byte]byte{'"': '"', '\\': '\\', ' ': ' ', 'n': '\n', 't': '\t'}

func (p *ordinaryParser) quoted(quote byte, inFlow bool) *yaml.Node {
	n := p.newNode(yaml.ScalarNode, yamlnode.StringTag)
	n.Style = yaml.DoubleQuotedStyle
	if quote == '\'' {
		n.Style = yaml.SingleQuotedStyle
	}
	value := make([]byte, 0, 64)
	kept := 0 // the length of value without its trailing spaces, which a line break drops
	for p.at++; p.at < len(p.text); {
		c := p.text[p.at]
		isEscape := quote == '"' && p.text[p.at] == '\\'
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
	stripped := p.accept('-')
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
	n.Value = string(value)
	n.Style = yaml.LiteralStyle
	p.skipToContent()
	return n
}

// measureLine counts the spaces at the current position, and reports whether the line has nothing else.
func (p *ordinaryParser) measureLine() (spaces int, isBlank bool) {
	rest := bytes.TrimLeft(p.text[p.at:], " ")
	return len(p.text) - p.at - len(rest), len(rest) == 0 || rest[0] == '\n'
}
