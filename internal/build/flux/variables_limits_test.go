package flux

import (
	"strings"
	"testing"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

var largeVariable = &variables{values: map[string]dataValue{"A": {text: strings.Repeat("x", 1<<20)}}}

func TestVariablesAreMeasuredBeforeTheyAreFilledIn(t *testing.T) {
	for text, want := range map[string]string{
		"${A} ${A//y/${A}} ${B:=${A}}":  "",
		strings.Repeat("${A}", 17):      "16 MiB",
		"${A//x/${A}}":                  "16 MiB",
		strings.Repeat("${B:=", 200000): "100000 variables",
	} {
		if got := largeVariable.overLimit(text); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%.40s: got %q, want %q", text, got, want)
		}
	}
}

func TestTheObjectsOfAUnitCountTogether(t *testing.T) {
	source := yamltext.NewText("in.yaml", []byte(strings.Repeat("---\na: ${A}\n", 300)))
	if size := largeVariable.sizeOfAll([]*yamltext.Source{source}) >> 20; size != 300 {
		t.Errorf("got %d MiB, want 300", size)
	}
}

// FuzzFilledSize compares the measured size with that of Flux's own substitution.
// The measure may fall short by up to the length of the text, as it does for ${#A}.
func FuzzFilledSize(f *testing.F) {
	for _, seed := range []string{
		"a ${A} $${A} ${B:=${A}}",
		"${A//a/${A}} ${A/b/${A}} ${A//${B}/${A}}",
		"${#B} ${A^^} ${A:1:2} ${A%%a*}",
		"${A",
	} {
		f.Add(seed)
	}
	v := &variables{values: map[string]dataValue{"A": {text: strings.Repeat("ab", 50)}}}
	f.Fuzz(func(t *testing.T, text string) {
		if v.overLimit(text) != "" {
			return
		}
		filled, err := envsubst.Eval(text, func(name string) (string, bool) { return v.values[name].text, true })
		if limit := v.filledSize(text) + len(text); err == nil && len(filled) > limit {
			t.Fatalf("%q gives %d bytes, and was measured as %d", text, len(filled), limit)
		}
		if start, end, isMalformed := firstMalformed(text); isMalformed != (err != nil) {
			t.Fatalf("%q: Flux gives the error %v, but the malformed part is %q", text, err, text[start:end])
		}
	})
}
