package cursor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// tokenIn returns the token at the cursor, which ‸ marks in the text.
func tokenIn(marked string) *Token {
	before, after, _ := strings.Cut(marked, "‸")
	line := []byte(strings.TrimPrefix(before, "\ufeff"))
	return At([]byte(before+after), positionOf(line, len(line)))
}

func describe(s *Token) string {
	switch {
	case s == nil:
		return "nothing"
	case s.InAction:
		return "action " + s.Word
	case len(s.Blocks) > 0:
		inner := *s
		inner.Blocks = nil
		return describe(&inner) + " in a block"
	case s.IsKey:
		mapping := yamlnode.FormatPath(s.Steps[:len(s.Steps)-1])
		return fmt.Sprintf("key %q in %s beside %v", s.Word, mapping, s.Siblings())
	case s.MayBeKey:
		return fmt.Sprintf("key or value %q at %s", s.Word, yamlnode.FormatPath(s.Steps))
	}
	return fmt.Sprintf("value %q at %s", s.Word, yamlnode.FormatPath(s.Steps))
}

var tokens = map[string]string{
	"‸":                                 `key or value "" at `,
	"a: 1\n‸":                           `key "" in  beside [a]`,
	"\ufeffa‸b: 1":                      `key "ab" in  beside []`,
	"a:\n  b: 1\n  wo‸\n  c: 2\nd: 3\n": `key "wo" in a beside [b c]`,
	"a:\r\n  b: 1\r\n  ‸\r\n  c: 2\r\n": `key "" in a beside [b c]`,
	"a:\n  wo‸\n  c: 2\n":               `key "wo" in a beside [c]`,
	"a:\n  wo‸\nc: 2\n":                 `key or value "wo" at a`,
	"a:\n  b:\n    c: 1\n  ‸  \n":       `key "" in a beside [b]`,
	"a: ‸\nb: 1":                        `value "" at a`,
	"a:‸":                               `value "" at a`,
	"a: ‸ # note":                       `value "" at a`,
	"a: x:y‸ z # note":                  `value "x:y z" at a`,
	"a: &x !!str b‸":                    `value "b" at a`,
	"a: &x\n  ‸":                        `key or value "" at a`,
	"a:\n- ‸":                           `key or value "" at a[0]`,
	"a:\n- b: 1\n- c: 1\n  ‸\n  d: 1\ne: 1":      `key "" in a[1] beside [c d]`,
	"a:\n  - b: 1\n    c:\n    - - x\n      - ‸": `key or value "" at a[0].c[0][1]`,
	"a:\n- b: 1\n‸":                `key "" in  beside [a]`,
	"a:\n- wo‸\n  b: 1":            `key "wo" in a[0] beside [b]`,
	"a:\n-\n  b: 1\n  ‸":           `key "" in a[0] beside [b]`,
	"a:\n- &x\n  b: 1\n  ‸":        `key "" in a[0] beside [b]`,
	"a:\n- {b: 1}\n- [x, ‸]":       `value "" at a[1][1]`,
	"a: {b: 1, ‸}":                 `key "" in a beside [b]`,
	"a: {b: 1, ‸, c: 2}":           `key "" in a beside [b c]`,
	"a: {b: 1,‸ }":                 `key "" in a beside [b]`,
	"a: {b: ‸}":                    `value "" at a.b`,
	"a: {b: 1 ‸}":                  "nothing",
	"a: [{b: {c‸\nd: 1":            `key "c" in a[0].b beside []`,
	"a: [{b: 1\nd:\n  ‸":           `key or value "" at d`,
	"a: [b: ‸]":                    `value "" at a[0].b`,
	"a: [\n  x,\n  ‸\n]\nb: 1":     `value "" at a[1]`,
	`{"a":{"b":1,"c‸"}}`:           `key "c" in a beside [b]`,
	"{\n\"a\": 1\n\"b‸\n\"c\": 2}": `key "b" in  beside [a c]`,
	`{"a": "x‸, "b": "y"}`:         `value "x" at a`,
	"{\"a\":\n  {\"b\": \"‸\"}}":   `value "" at a.b`,
	"{\"a\": 1}\n{\"b\": 1, ‸}":    `key "" in  beside [b]`,
	"'a': 'it''s‸'":                `value "it''s" at a`,
	"a: \"x # ‸\"":                 `value "x # " at a`,
	"a: \"x\nb: \"y\"\n‸":          `key "" in  beside [a b]`,
	"a: 1 # no‸te":                 "nothing",
	"# a‸":                         "nothing",
	"a: b ‸":                       "nothing",
	"a: |\n  b: ‸\n":               `value "" at a.b in a block`,
	"a:\n- >-\n  b:\n\n    ‸\n":    `key or value "" at a[0].b in a block`,
	"a: |\n  b: [\n‸":              `key "" in  beside [a]`,
	"a: |\n b: |\n  c: |\n   d: |\n    e: |\n     ‸": "nothing",
	"a: some\n  more‸":                          "nothing",
	"a: 1\n---\nb: 1\n‸\n---\nc: 1":             `key "" in  beside [b]`,
	"a: 1\n---\n---\n‸":                         `key or value "" at `,
	"a: 1\n‸---\n":                              "nothing",
	"--- {a: ‸}":                                `value "" at a`,
	"a:\n   b: 1\n  c:\n    d: ‸":               `value "" at a.c.d`,
	"a: b: c\n]\nd:\n  ‸":                       `key or value "" at d`,
	"a:\n{{- if .x }}\n  b: 1\n{{- end }}\n  ‸": `key "" in a beside [b]`,
	"a:\n  {{/*\nb: 1\n*/}}\n  ‸":               `key or value "" at a`,
	"a: {{ include \"x\" . }}\n  b: 1\n  ‸":     `key "" in a beside [b]`,
	"a: \"{{ f \"x: y\" }}\"\n{{ .k }}: 1\n‸":   `key "" in  beside [a {{ .k }}]`,
	"a: |\n  x\n{{ .y }}\n  b: ‸":               `value "" at a.b in a block`,
	"a: {{ .Values.b‸.c | quote }}":             "action .Values.b.c",
	"a: |\n  {{ $.Values.‸\nb: {{ .c }}":        "action $.Values.",
	"a: {{ .b\n‸":                               `key "" in  beside [a]`,
}

func TestAt(t *testing.T) {
	for marked, want := range tokens {
		if got := describe(tokenIn(marked)); got != want {
			t.Errorf("%q: got %s, want %s", marked, got, want)
		}
	}
}

func TestRangeCountsCharactersWithinQuotes(t *testing.T) {
	got := tokenIn("a: 1\r\nb: {🚢: 1, \"é‸x\": 2}\r\n")
	start, end := yamlnode.Position{Line: 2, Column: 12}, yamlnode.Position{Line: 2, Column: 14}
	if got.Start != start || got.End != end || !got.HasColon || !got.IsClosed {
		t.Errorf("got %+v", got)
	}
}

func TestPositionPastTheEnd(t *testing.T) {
	for _, at := range []yamlnode.Position{{Line: 1, Column: 99}, {Line: 99, Column: 1}} {
		if got := describe(At([]byte("a: b"), at)); got != `value "b" at a` {
			t.Errorf("%v: got %s", at, got)
		}
	}
}

func TestRepair(t *testing.T) {
	token := tokenIn("a: [1\n---\n# whole\nb: 1\n---\nc: &x 'on'\nd: *x\ne: |\n  f: 1\nha‸\ng: 1\ng: {h: 2\n")
	var got []string
	for _, document := range yamltext.NewText("", token.Repair(token.Root)).Documents() {
		if tree := document.Parse(); len(tree.Flaws) > 0 {
			t.Errorf("%q: %s", document.Body(), tree.Flaws[0].Message)
		} else if !yamlnode.IsNull(tree.Root) {
			got = append(got, string(yamlnode.AppendJSON(nil, tree.Root)))
		}
	}
	want := []string{`{"a":[1]}`, `{"b":1}`, `{"c":"on","d":"on","e":"  f: 1\n","g":{"h":2}}`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzAt checks for any text that the token's steps lead to its word, and that its range contains the word.
func FuzzAt(f *testing.F) {
	for marked := range tokens {
		before, after, _ := strings.Cut(marked, "‸")
		f.Add(before, after)
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		text := []byte(strings.ToValidUTF8(before, "?") + strings.ToValidUTF8(after, "?"))
		token := At(text, positionOf([]byte(before), len(before)))
		if token == nil || slices.Contains(text, '\r') || strings.HasPrefix(string(text), "\ufeff") {
			return
		}
		token.Repair(token.Root)
		if got := string(text[offsetOf(text, token.Start):offsetOf(text, token.End)]); got != token.Word {
			t.Errorf("the range has %q, and the word is %q", got, token.Word)
		}
		if len(token.Steps) == 0 || token.InAction {
			return
		}
		last := token.Steps[len(token.Steps)-1]
		if token.IsKey && last.Key() != token.Word || !token.IsKey && last.Node().Value != token.Word {
			t.Errorf("the steps do not lead to %q", token.Word)
		}
	})
}
