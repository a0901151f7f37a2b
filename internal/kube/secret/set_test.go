package secret

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"sigs.k8s.io/yaml"
)

func TestSetMasks(t *testing.T) {
	set := NewSet([]string{
		"quince", "quince-pip", "pipkin", "one line\n  another\n", `a"bc`, "xy", "", "48213377", "café😀",
	})
	set.AddWords("sloe", "7")
	for text, want := range map[string]string{
		"":                        "",
		"a quince, a medlar":      "a ***, a medlar",
		"quince-pip!":             "***!",
		"(quince-pipkin)":         "(***)",
		"    another":             "    ***",
		`bad value "a\"bc"`:       `bad value "***"`,
		"xy":                      "***",
		`bad value "xy", not xy`:  `bad value "***", not xy`,
		"xylophone and quinc":     "xylophone and quinc",
		"a sloe, and no sloes":    "a ***, and no sloes",
		"7 of 17":                 "*** of 17",
		"pin 4.8213377e+07":       "pin ***",
		`caf\u00e9\ud83d\ude00`:   "***",
		`caf\xE9\U0001F600`:       "***",
		`caf\xc3\xa9😀`:            "***",
		"Basic bWU6cXVpbmNlLg==.": "Basic ***.",
	} {
		if got := (Masker{set}).Mask(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// encoders are the libraries behind Helm's functions.
var encoders = map[string]func(string) string{
	"toJson":   func(text string) string { encoded, _ := json.Marshal(text); return string(encoded) },
	"toYaml":   func(text string) string { encoded, _ := yaml.Marshal([]string{text}); return string(encoded) },
	"quote":    strconv.Quote,
	"ascii":    strconv.QuoteToASCII,
	"urlquery": url.QueryEscape,
	"path":     url.PathEscape,
	"html":     template.HTMLEscapeString,
	"js":       template.JSEscapeString,
	"b64enc":   func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
}

func TestValueIsFoundInNestedEscapings(t *testing.T) {
	parts := []string{
		"&", "<", `"`, "'", "''", `\`, `\n`, "%41", "&amp;", "+", " ", "  ", "\t", "é", "😀", ": ", "#", "=",
		"a long run of words ",
	}
	names := []string{"toJson", "toYaml", "quote", "ascii", "urlquery", "path", "html", "js", "b64enc"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		value := "quince"
		for range random.IntN(12) {
			value += parts[random.IntN(len(parts))]
		}
		value += "medlar"
		text := value
		var pipeline string
		for range 1 + random.IntN(3) {
			name := names[random.IntN(len(names))]
			text = encoders[name]("("[:random.IntN(2)] + text + " and so on")
			pipeline += " | " + name
		}
		masked := Masker{NewSet([]string{value})}.Mask("before " + text + " after")
		leaks := strings.Contains(masked, "quince") || strings.Contains(masked, "medlar")
		keepsRest := strings.HasPrefix(masked, "before ") && strings.HasSuffix(masked, " after")
		if leaks || !keepsRest || !strings.Contains(masked, Masked) {
			t.Errorf("%q%s gives %s", value, pipeline, masked)
		}
	}
}
