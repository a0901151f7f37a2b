// Package visible makes users' text safe to print.
package visible

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Text shows as escapes the characters that would move the cursor, start a line or change direction. A tab becomes a space.
func Text(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			out.WriteByte(' ')
		case steers(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func steers(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// JSON escapes those of the characters that an encoder leaves as they are. The text still decodes to the same values.
func JSON(encoded string) string {
	var out strings.Builder
	for _, r := range encoded {
		if r > '~' && steers(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// IsCommand reports whether GitHub Actions would take a line of a log for a workflow command.
func IsCommand(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "::") }

// Line escapes the first colon of a line that would be a workflow command.
func Line(line string) string {
	if IsCommand(line) {
		return strings.Replace(line, ":", `\x3a`, 1)
	}
	return line
}
