package yamltext

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// scalar reads a plain or a quoted one that ends on its line.
func (p *ordinaryParser) scalar(inFlow bool) *yaml.Node {
	switch first := p.text[p.at]; {
	case first == '"' || first == '\'':
		return p.quoted(first)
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
var ordinaryEscapes = map[byte]byte{'"': '"', '\\': '\\', 'n': '\n', 't': '\t'}

func (p *ordinaryParser) quoted(quote byte) *yaml.Node {
	n := p.newNode(yaml.ScalarNode, yamlnode.StringTag)
	n.Style = yaml.DoubleQuotedStyle
	if quote == '\'' {
		n.Style = yaml.SingleQuotedStyle
	}
	value := make([]byte, 0, 64)
	for p.at++; p.text[p.at] != '\n'; p.at++ {
		c := p.text[p.at]
		switch {
		case c == '\'' && quote == '\'' && p.text[p.at+1] == '\'':
			p.at++
		case c == quote:
			p.at++
			n.Value = string(value)
			return n
		case c == '\\' && quote == '"':
			p.at++
			c = ordinaryEscapes[p.text[p.at]]
			if c == 0 {
				return nil
			}
		}
		value = append(value, c)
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
