package wildcard

import (
	"path"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestMatching(t *testing.T) {
	for _, c := range []struct {
		pattern, text  string
		asText, asPath bool
	}{
		{"*.yaml", "web.yaml", true, true},
		{"*.yaml", "jobs/web.yaml", true, false},
		{"*.yaml", "web-yaml", false, false},
		{"**/web.yaml", "web.yaml", false, true},
		{"a/**/web.yaml", "a/b/c/web.yaml", true, true},
		{"a?c", "a/c", true, false},
		{"{*.yml,{a,b}.yaml}", "b.yaml", true, true},
		{"{*.yml,{a,b}.yaml}", "c.yaml", false, false},
		{"a,b}", "a,b}", true, true},
		{"[!a-c]x", "dx", true, true},
		{"[!a-c]x", "bx", false, false},
		{`[a\-c]`, "b", false, false},
		{`\*`, "*", true, true},
		{`\\`, `\`, true, true},
		{"{a", "a", false, false},
		{"[a", "[a", false, false},
		{strings.Repeat("*a", 40) + "b", strings.Repeat("a", 250), false, false},
	} {
		asText, asPath := Text(c.pattern)(c.text), Path(c.pattern)(c.text)
		if asText != c.asText || asPath != c.asPath {
			t.Errorf("%q on %q: as text %v, as a path %v", c.pattern, c.text, asText, asPath)
		}
	}
}

func TestLiteralFolder(t *testing.T) {
	folders := map[string]string{"apps/*": "apps", "*/prod": "", "apps/web": "apps", "a/b/c*/d": "a/b", "": ""}
	for pattern, want := range folders {
		if got := LiteralFolder(pattern); got != want {
			t.Errorf("%q gives %q, want %q", pattern, got, want)
		}
	}
}

// FuzzPath compares Path with path.Match, for the syntax that both have.
func FuzzPath(f *testing.F) {
	f.Add("a*/?b", "ax/yb")
	f.Add(`\[a.(`, "[a.(")
	f.Add("{a,[!b]}**", "c/d")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		got := Path(pattern)(text)
		isPlain := func(s string) bool { return utf8.ValidString(s) && utf8.RuneCountInString(s) == len(s) }
		isCommonSyntax := !strings.ContainsAny(pattern, "{[") && !strings.Contains(pattern, "**")
		if !isCommonSyntax || !isPlain(pattern) || !isPlain(text) {
			return
		}
		if want, _ := path.Match(pattern, text); got != want {
			t.Errorf("%q on %q gives %v", pattern, text, got)
		}
	})
}

func TestStarsGivesNothingElseAMeaning(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"*shop", "prod: Kustomization apps/shop", true},
		{"shop", "prod: Kustomization apps/shop", false},
		{`a[1] {b,c}? \d (ci/e.yaml)`, `a[1] {b,c}? \d (ci/e.yaml)`, true},
		{"a?", "ab", false},
		{"{a,b}", "a", false},
	} {
		if got := Stars(c.pattern)(c.text); got != c.want {
			t.Errorf("%q on %q: got %t", c.pattern, c.text, got)
		}
	}
}
