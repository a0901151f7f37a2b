package yamltext

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func parseOne(text string) *Tree { return NewText("", []byte(text)).Documents()[0].Parse() }

func TestFormat(t *testing.T) {
	for text, want := range map[string]string{
		`{"b": {"c": ["d", {}], "e": []}, "a": "f"}`: "b:\n  c:\n  - d\n  - {}\n  e: []\na: f\n",
		"a: &x {b: 1} # note\nc: {<<: *x}":           "a:\n  b: 1\nc:\n  b: 1\n",
		"{a: yes, b: 'yes', c: 0644, d: ~, 1: '2'}":  "a: true\nb: \"yes\"\nc: 420\nd: null\n\"1\": \"2\"\n",
		"{a: 1e-7, b: 1.5}":                          "a: 1.0e-7\nb: 1.5\n",
		`a: "one\ntwo\n"`:                            "a: |\n  one\n  two\n",
		`a: "one\n::error::two\n"`:                   `a: "one\n::error::two\n"` + "\n",
	} {
		if got := Format(parseOne(text).Root); got != want {
			t.Errorf("%s gives\n%swant\n%s", text, got, want)
		}
	}
}

func TestAnyTextIsReadBackAsItWasFormatted(t *testing.T) {
	parts := []string{
		"a", " ", "\n", "\t", "\r", "#", ": ", "- ", "---", "...", "*", "'", `"`, `\`, "0", "no",
		"\x1b", "\u0085", "\u2028", "\ufeff", "é",
	}
	parts = append(parts, strings.Repeat("k", maxSimpleKey-1))
	random := rand.New(rand.NewPCG(1, 1))
	anyText := func() (text string) {
		for range random.IntN(5) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	for range 3000 {
		inner, root := yamlnode.NewMapping(), yamlnode.NewMapping()
		yamlnode.Set(inner, anyText(), yamlnode.NewString(anyText()))
		yamlnode.Set(root, anyText(), yamlnode.NewList(inner, yamlnode.NewString(anyText())))
		text := Format(root)
		if read := parseOne(text + "# a comment\n"); !yamlnode.Equal(read.Root, root) {
			t.Fatalf("%s is written as\n%s\n%v", yamlnode.AppendJSON(nil, root), text, read.Flaws)
		}
	}
}
