package yamltext

import (
	"strings"
	"testing"
)

func TestAnUnderlineEndsOnItsFirstLine(t *testing.T) {
	// Each span is between the marks.
	for marked, want := range map[string]string{
		"«a»: b c # d":          "a: b c",
		"«a»: b, c#d\r\n":       "a: b, c#d",
		"{«a»: 🚢 b, c: d}":      "a: 🚢 b",
		"{x: y,\n «a»: b,\n}":   "a: b",
		`«"a"»: "b \" # c" # d`: `"a": "b \" # c"`,
		"«key»: |\n  b":         "key",
		"«key»:\n  b: c":        "key",
		"«key»: [b]":            "key",
		"- «n»ame: b":           "name",
		"- «{»name: b}":         "{name",
		"- «one \n  two»":       "one",
		"«»{{ .a }}":            "{{ .a }}",
		"«\t»  # a":             "\t",
	} {
		before, rest, _ := strings.Cut(marked, "«")
		inner, after, _ := strings.Cut(rest, "»")
		span := NewText("a.yaml", []byte(before+inner+after)).Spans()(len(before), len(before+inner)).WithValue()
		end := span.End()
		if got := string([]rune(inner + after)[:end.Column-span.Column]); got != want || end.Line != span.Line {
			t.Errorf("%q underlines %q up to line %d, want %q", marked, got, end.Line, want)
		}
	}
}
