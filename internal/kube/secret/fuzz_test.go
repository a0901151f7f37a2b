package secret

import (
	"bytes"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// FuzzMasker checks that a known value is hidden whatever text surrounds it, and that lines stay lines.
func FuzzMasker(f *testing.F) {
	f.Add("https://bot:", "@example.com/a?token=b&c")
	f.Add("password: |\n  ", "\n  b\nhost: 'it''s'")
	f.Add("- name: DB_PASS\n  value: \"", `\ud83d\ude00 %41 &amp; bWU6cGlw==`)
	f.Add("-----BEGIN PRIVATE KEY-----\n", " --token a")
	const value = "quince-medlar"
	masker := Masker{NewSet([]string{value, "two words"})}
	f.Fuzz(func(t *testing.T, before, after string) {
		text := before + value + after
		lines := masker.MaskLines(text)
		for _, masked := range []string{masker.Mask(text), masker.MaskData(text), lines} {
			if strings.Contains(masked, value) {
				t.Fatalf("%q gives %q", text, masked)
			}
		}
		if strings.Count(lines, "\n") != strings.Count(text, "\n") {
			t.Fatalf("%q has other lines than %q", lines, text)
		}
	})
}

// FuzzMask checks that a Secret's value is hidden whatever follows it in the file, and that lines stay lines.
func FuzzMask(f *testing.F) {
	for _, seed := range []string{"", "  b: |\n    c # d\n", "kind: ConfigMap\n", "b: &b [*b\n", "---\ntoken: a\n"} {
		f.Add(seed)
	}
	const value = "quince-medlar"
	f.Fuzz(func(t *testing.T, rest string) {
		text := []byte("apiVersion: v1\nkind: Secret\nstringData:\n  a: " + value + "\n" + rest)
		source := yamltext.NewText("in.yaml", text)
		masked := Mask(source)
		if bytes.Count(masked, []byte(value)) > strings.Count(rest, value) {
			t.Fatalf("%q gives %q", text, masked)
		}
		if bytes.Count(masked, []byte("\n")) != bytes.Count(source.Text, []byte("\n")) {
			t.Fatalf("%q has other lines than %q", masked, text)
		}
	})
}
