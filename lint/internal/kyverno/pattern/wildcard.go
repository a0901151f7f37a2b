package pattern

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Wildcard reports whether a text matches a pattern in which * matches any characters, and ? matches one.
func Wildcard(pattern, text string) bool {
	// After a mismatch the last star takes one more character. No earlier star need be tried again.
	var afterStar, unmatched string
	hasStar := false
	for text != "" {
		wanted, wantedSize := utf8.DecodeRuneInString(pattern)
		got, size := utf8.DecodeRuneInString(text)
		switch {
		case pattern == "*":
			return true
		case wanted == '*':
			pattern = pattern[1:]
			hasStar = true
			afterStar = pattern
			unmatched = text
		case pattern != "" && (wanted == '?' || wanted == got):
			pattern = pattern[wantedSize:]
			text = text[size:]
		case hasStar:
			_, size = utf8.DecodeRuneInString(unmatched)
			unmatched = unmatched[size:]
			pattern = afterStar
			text = unmatched
		default:
			return false
		}
	}
	return strings.Trim(pattern, "*") == ""
}

// AnyWildcard reports whether a text matches one of the patterns.
func AnyWildcard(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Wildcard(pattern, text) })
}
