package ignore

import (
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestInsertions(t *testing.T) {
	for _, c := range []struct {
		text string
		line int
		// In want, % is the comment.
		want []string
	}{
		{"a:\n- b: c", 2, []string{"a:\n%\n- b: c", "a:\n- b: c %", "%\na:\n- b: c"}},
		{"a: b\r\n", 1, []string{"%\r\na: b\r\n", "a: b %\r\n"}},
		{"a: b\rc: d # e\r", 2, []string{"a: b\r%\rc: d # e\r"}},
		{"a:\n---\n  b: c # d", 3, []string{"a:\n---\n  %\n  b: c # d"}},
		{"a: |\n  echo\n", 2, []string{"%\na: |\n  echo\n"}},
		{"{{ if .a -}}\nb: c\n", 2, []string{"{{ if .a -}}\nb: c %\n"}},
		{"{{- if .a }}\nb: c\n", 1, []string{"{{- if .a }} %\nb: c\n"}},
		{"a:\n  {{- .a }}\n", 2, []string{"%\na:\n  {{- .a }}\n", "a:\n  {{- .a }} %\n"}},
		{"{{- define \"name\" -}}\n{{- .a }}\n{{- end }}\n", 2, nil},
		{"a: b\n# -- why\n# renovate: x\nc: d # e\n", 4, []string{"a: b\n%\n# -- why\n# renovate: x\nc: d # e\n"}},
		{"# renovate: x\na: b # c\n", 2, []string{"%\n# renovate: x\na: b # c\n"}},
		{"# A licence\napiVersion: v1 # a\n", 2, []string{"# A licence\n%\napiVersion: v1 # a\n"}},
		{"a: |\n  # text\nb: c # d\n", 3, []string{"a: |\n  # text\n%\nb: c # d\n"}},
		{"--- {a: b}\n", 1, nil},
		{"a: b\n", 2, nil},
	} {
		var got []string
		for splice := range Insertions(yamltext.NewText("a.yaml", []byte(c.text)), c.line, "a/b") {
			added := strings.Replace(splice.Text, "# slipway:ignore a/b", "%", 1)
			got = append(got, c.text[:splice.From]+added+c.text[splice.To:])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("line %d of %q gives %q, want %q", c.line, c.text, got, c.want)
		}
	}
}
