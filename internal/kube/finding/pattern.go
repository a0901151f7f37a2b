package finding

import (
	"path"
	"strings"
	"unicode"
)

// Covers reports whether a pattern, in which * stands for anything, names the rule.
func Covers(pattern, rule string) bool {
	matches, _ := path.Match(strings.ReplaceAll(pattern, "/", " "), strings.ReplaceAll(rule, "/", " "))
	return matches
}

// Patterns splits a list of patterns, such as an ignore annotation's, at commas and spaces.
func Patterns(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}
