// Package wildcard matches text against patterns with *, ?, [a-z], [!a-z] and {this,that}.
// A pattern becomes a regular expression, so that no pattern makes matching slow.
package wildcard

import (
	"regexp"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Text returns the matcher of a pattern in which a slash is a character like any other.
// A pattern that is not well formed matches nothing.
func Text(pattern string) func(string) bool { return compile(pattern, ".") }

// Path is like Text, but * and ? stop at a slash, and ** matches any number of folders.
func Path(pattern string) func(string) bool { return compile(pattern, "[^/]") }

// Stars is like Text, but only * is special. Every other character matches itself.
func Stars(pattern string) func(string) bool {
	return Text(strings.NewReplacer(`\`, `\\`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(pattern))
}

// LiteralFolder returns the folder that a pattern names before its first wildcard. It may be empty.
func LiteralFolder(pattern string) string {
	if i := strings.IndexAny(pattern, `*?[{\`); i >= 0 {
		pattern = pattern[:i]
	}
	return pattern[:max(0, strings.LastIndexByte(pattern, '/'))]
}

// token matches an escaped character, a class, ** with any slash after it, or any other character.
var token = lazy.Regexp(`(?s)\\.|\[(?:\\.|[^\]\\])*\]|\*\*/?|.`)

func compile(pattern, anyCharacter string) func(string) bool {
	var expression strings.Builder
	openBraces := 0
	for _, part := range token().FindAllString(pattern, -1) {
		switch {
		case part == "**/" && anyCharacter != ".":
			part = "(?:.*/)?"
		case strings.HasPrefix(part, "**"):
			part = ".*" + part[2:]
		case part == "*":
			part = anyCharacter + "*"
		case part == "?":
			part = anyCharacter
		case part == "{":
			part = "(?:"
			openBraces++
		case part == "}" && openBraces > 0:
			part = ")"
			openBraces--
		case part == "," && openBraces > 0:
			part = "|"
		case part == "[" || part == "[]" || part == `\`:
			return matchNothing
		case part[0] == '[':
			part = class(part[1 : len(part)-1])
		default:
			part = regexp.QuoteMeta(strings.TrimPrefix(part, `\`))
		}
		expression.WriteString(part)
	}
	compiled, err := regexp.Compile("(?s)^(?:" + expression.String() + ")$")
	if err != nil {
		return matchNothing
	}
	return compiled.MatchString
}

func matchNothing(string) bool { return false }

// class converts the text between a pattern's brackets to a character class of a regular expression.
func class(members string) string {
	opening := "["
	if members[0] == '!' || members[0] == '^' {
		opening = "[^"
		members = members[1:]
	}
	escapes := regexp.MustCompile(`(?s)\\.|\[`)
	return opening + escapes.ReplaceAllStringFunc(members, func(member string) string {
		if member == `\-` {
			return member
		}
		return regexp.QuoteMeta(strings.TrimPrefix(member, `\`))
	}) + "]"
}
