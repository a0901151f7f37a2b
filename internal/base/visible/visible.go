// Package visible makes users' text safe to print.
package visible

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Text escapes the characters that would move a terminal's cursor, start a line or change the direction of text.
// A tab becomes a space.
func Text(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			out.WriteByte(' ')
		case isUnsafe(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isUnsafe(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// JSON escapes the same characters as Text where a JSON encoder has left them. The result decodes to the same values.
func JSON(encoded string) string {
	var out strings.Builder
	for _, r := range encoded {
		if r > '~' && isUnsafe(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// IsCommand reports whether GitHub Actions would run a line of a log as a workflow command.
func IsCommand(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "::") }

// Line escapes the first colon of a line that would be a workflow command.
func Line(line string) string {
	if IsCommand(line) {
		return strings.Replace(line, ":", `\x3a`, 1)
	}
	return line
}
