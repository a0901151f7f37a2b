package ignore

import (
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// line is a line of the text.
type line struct {
	number, indent int
	// content is the line without the white space around it, and offset is where content starts in the text.
	content string
	offset  int
}

func split(text string) (lines []line) {
	offset := 0
	for whole := range strings.Lines(text) {
		indent := len(whole) - len(strings.TrimLeft(whole, " \t\r"))
		lines = append(lines, line{
			number:  len(lines) + 1,
			indent:  indent,
			content: strings.Trim(whole, " \t\r\n"),
			offset:  offset + indent,
		})
		offset += len(whole)
	}
	return lines
}

// startsWithToken reports whether text starts with the token, followed by white space or the end of the text.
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
	silentAction = lazy.Regexp(`^\{\{-?\s*` +
		`(?:(?:if|else|end|with|range|define)\b|/\*|\$\w*\s*:?=)` + // a keyword, a comment or an assignment
		`(?:[^}]|\}[^}])*(?:\}\})?$`)
	indentation = lazy.Regexp(`\bn?indent\s+(\d+)`)
)

// isSilent reports whether the line is a template's action that writes nothing, such as {{- if .Values.x }}.
func (l line) isSilent() bool { return l.isAction() && silentAction().MatchString(l.content) }

// depth returns the indentation of the line's output, which an action may set with indent or nindent.
func (l line) depth() int {
	if l.isAction() {
		if match := indentation().FindStringSubmatch(l.content); match != nil {
			depth, _ := strconv.Atoi(match[1])
			return depth
		}
	}
	return l.indent
}
