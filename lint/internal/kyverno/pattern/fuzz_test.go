package pattern

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzWildcard compares Wildcard with the equivalent regular expression.
func FuzzWildcard(f *testing.F) {
	f.Add("a*b?c", "a/b/bxc")
	f.Add("*ab", "aab")
	f.Add("?*", "ä")
	f.Add(`[a]\*`, `[a]\`)
	f.Fuzz(func(t *testing.T, wildcard, text string) {
		if !utf8.ValidString(wildcard) || !utf8.ValidString(text) {
			t.Skip()
		}
		expression := strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(wildcard))
		want := regexp.MustCompile("(?s)^" + expression + "$").MatchString(text)
		if got := Wildcard(wildcard, text); got != want {
			t.Errorf("Wildcard(%q, %q) = %t", wildcard, text, got)
		}
	})
}

// FuzzExpression checks that "a|b" accepts just what a or b accepts.
func FuzzExpression(f *testing.F) {
	f.Add(">1 & <5", "10", "3")
	f.Add("1Gi!-5Gi", "!*:latest", "2Gi")
	f.Add("<=1h", "12e34567890", "90m")
	f.Fuzz(func(t *testing.T, a, b, value string) {
		either := a + "|" + b
		if value == a || value == b || value == either {
			t.Skip() // An expression always accepts its own text.
		}
		want := parseExpression(a)(value) || parseExpression(b)(value)
		if got := parseExpression(either)(value); got != want {
			t.Errorf("%q on %q: got %t, want %t", either, value, got, want)
		}
	})
}
