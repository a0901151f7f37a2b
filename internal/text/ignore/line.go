package ignore

import (
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// line is a line of the text.
type line struct {
	number, indent int
	// content is without the white space around it, and offset is where it starts in the text.
	content string
	offset  int
}

func split(text string) (lines []line) {
	offset := 0
	for whole := range strings.Lines(text) {
		indent := len(whole) - len(strings.TrimLeft(whole, " \t\r"))
		lines = append(lines, line{number: len(lines) + 1, indent: indent, content: strings.Trim(whole, " \t\r\n"), offset: offset + indent})
		offset += len(whole)
	}
	return lines
}

// startsWithToken reports whether text starts with the token, and white space or its end follows.
func startsWithToken(text, token string) bool {
	rest, found := strings.CutPrefix(text, token)
	return found && (rest == "" || rest[0] == ' ' || rest[0] == '\t')
}

func (l line) isComment() bool { return strings.HasPrefix(l.content, "#") }

func (l line) isItem() bool { return startsWithToken(l.content, "-") }

func (l line) isSeparator() bool {
	return l.indent == 0 && (startsWithToken(l.content, "---") || startsWithToken(l.content, "..."))
}

func (l line) isAction() bool { return strings.HasPrefix(l.content, "{{") }

var (
	silentAction = lazy.Regexp(`^\{\{-?\s*(?:(?:if|else|end|with|range|define)\b|/\*|\$\w*\s*:?=)(?:[^}]|\}[^}])*(?:\}\})?$`)
	indentation  = lazy.Regexp(`\bn?indent\s+(\d+)`)
)

// isSilent reports whether the line is a template's action that writes nothing, such as {{- if .Values.x }}.
func (l line) isSilent() bool { return l.isAction() && silentAction().MatchString(l.content) }

// depth is the indentation of what the line writes.
func (l line) depth() int {
	if l.isAction() {
		if match := indentation().FindStringSubmatch(l.content); match != nil {
			depth, _ := strconv.Atoi(match[1])
			return depth
		}
	}
	return l.indent
}

// lexer tells comments from text that only looks like one. It has what stays open from one line to the next.
type lexer struct {
	// quote is the character that ends the open scalar, whose lines are indented by more than quoteIndent.
	quote       byte
	quoteIndent int
	brackets    int
	inAction    bool
}

// tokens is what a line has that matters here.
type tokens struct {
	// comment is the offset of the # in the content, or -1.
	comment int
	// startsBlock says that the line ends in | or >. The block's lines are indented by more than column.
	startsBlock bool
	column      int
	key         string
}

func (x *lexer) read(l line) tokens {
	if l.indent <= x.quoteIndent {
		x.quote = 0
	}
	found, text := tokens{comment: -1, column: l.indent}, l.content
	// start is where the current scalar starts, or -1 between scalars.
	start, lastActionEnd := -1, strings.LastIndex(text, "}}")
	for i := 0; i < len(text); i++ {
		c, rest := text[i], text[i:]
		switch {
		case x.inAction:
			x.inAction = i == 0 || text[i-1:i+1] != "}}"
		case x.quote != 0:
			i += x.passQuoted(rest)
		case strings.HasPrefix(rest, "{{") && (i == 0 || i < lastActionEnd):
			x.inAction = true
			if start < 0 {
				start = i
			}
		case c == '#' && (i == 0 || text[i-1] == ' ' || text[i-1] == '\t'):
			found.comment = i
			return found
		case c == ' ' || c == '\t':
		case startsWithToken(rest, ":") || c == ':' && x.brackets > 0 && i > 0 && text[i-1] == '"':
			found.key, found.column, start = text[max(0, start):i], l.indent+max(0, start), -1
		case x.brackets > 0 && (c == ']' || c == '}'):
			x.brackets--
		case x.brackets > 0 && c == ',':
			start = -1
		case start >= 0:
		case c == '[' || c == '{':
			x.brackets++
		case startsWithToken(rest, "-"):
			found.column = l.indent + i
		case c == '&' || c == '!':
			for i+1 < len(text) && !strings.ContainsRune(" \t,]}", rune(text[i+1])) {
				i++ // an anchor or a tag comes before its scalar
			}
		case c == '"' || c == '\'':
			x.quote, x.quoteIndent, start = c, found.column, i
		default:
			found.startsBlock, start = c == '|' || c == '>', i
		}
	}
	return found
}

// passQuoted takes one character of a quoted scalar, and says how many more belong to it.
func (x *lexer) passQuoted(rest string) int {
	switch {
	case x.quote == '"' && rest[0] == '\\', x.quote == '\'' && strings.HasPrefix(rest, "''"):
		return 1
	case rest[0] == x.quote:
		x.quote = 0
	}
	return 0
}
