package fill

import (
	"bytes"
	"slices"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestValueOnLine(t *testing.T) {
	for line, want := range map[string]string{
		"  tag: v1":            "v1",
		`  - name: "a b"`:      "a b",
		"- 'item'":             "item",
		"url: https://a.b:443": "https://a.b:443",
		"empty:":               "",
	} {
		if got := valueOnLine(line); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

// firstKey returns the span of the key that a text starts with.
func firstKey(text string) yamltext.Span {
	return yamltext.Span{Document: yamltext.NewText("", []byte(text)).Documents()[0], Line: 1, Column: 1}
}

func TestBlockAt(t *testing.T) {
	for text, want := range map[string][]string{
		"a: |\n  one\n\n    two\nb: 1\n": {"one", "", "two"},
		"a: |-\n  one":                   {"one"},
		"a: >\n  one\n":                  nil,
		"a: one | two\n":                 nil,
	} {
		var got []string
		for _, line := range blockAt(firstKey(text)) {
			got = append(got, text[line.From:line.To])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

// FuzzBlockAt checks that each span lies within the line whose number it has.
func FuzzBlockAt(f *testing.F) {
	f.Add("  one\n\n   \r\n \ttwo \nb: 1")
	f.Fuzz(func(t *testing.T, block string) {
		key := firstKey("a: |\n" + block)
		body := key.Document.Body()
		for _, span := range blockAt(key) {
			first := 1 + bytes.Count(body[:span.From], []byte("\n"))
			last := 1 + bytes.Count(body[:span.To], []byte("\n"))
			if first != span.Line || last != span.Line {
				t.Errorf("%q: the span of line %d covers lines %d to %d", block, span.Line, first, last)
			}
		}
	})
}
