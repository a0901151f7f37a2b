package ignore

import (
	"strings"
)

// lexer distinguishes comments from text that only looks like one. Its fields are what stays open across lines.
type lexer struct {
	// quote is the character that ends the open scalar, whose lines are indented by more than quoteIndent.
	quote       byte
	quoteIndent int
	brackets    int
	inAction    bool
}

// tokens is what the lexer finds on one line.
type tokens struct {
	// comment is the offset of the # in the content, or -1.
	comment int
	// startsBlock is set if the line ends in | or >. The block's lines are indented by more than column.
	startsBlock bool
	column      int
	key         string
}

func (x *lexer) read(l line) tokens {
	if l.indent <= x.quoteIndent {
		x.quote = 0
	}
	text := l.content
	found := tokens{comment: -1, column: l.indent}
	lastActionEnd := strings.LastIndex(text, "}}")
	start := -1 // where the current scalar starts, or -1 between scalars
	for i := 0; i < len(text); i++ {
		c, rest := text[i], text[i:]
		switch {
		case x.inAction:
			x.inAction = i == 0 || text[i-1:i+1] != "}}"
		case x.quote != 0:
			i += x.skipQuoted(rest)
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
			found.key = text[max(0, start):i]
			found.column = l.indent + max(0, start)
			start = -1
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
			x.quote = c
			x.quoteIndent = found.column
			start = i
		default:
			found.startsBlock = c == '|' || c == '>'
			start = i
		}
	}
	return found
}

// skipQuoted consumes one character of a quoted scalar, and returns how many more bytes an escape takes.
func (x *lexer) skipQuoted(rest string) int {
	switch {
	case x.quote == '"' && rest[0] == '\\', x.quote == '\'' && strings.HasPrefix(rest, "''"):
		return 1
	case rest[0] == x.quote:
		x.quote = 0
	}
	return 0
}
