package fill

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func valueOfA(name string) *yaml.Node {
	if name != "a" {
		return nil
	}
	return yamlnode.NewString("{{a}}!")
}

func TestReplaceNames(t *testing.T) {
	for template, want := range map[string]string{
		"x{{a}}y{{ a }}": "x{{a}}!y{{a}}!",
		"{{ b }}{{}}":    "{{ b }}{{}}",
		"{{a":            "{{a",
		"}}{{a}}":        "}}{{a}}!",
	} {
		if got, isClosed := replaceNames(template, valueOfA, 100); got != want || !isClosed {
			t.Errorf("%q gives %q, want %q", template, got, want)
		}
	}
	if _, isClosed := replaceNames("{{a}} {{a", valueOfA, 100); isClosed {
		t.Error("an open name passes")
	}
	if got, _ := replaceNames(strings.Repeat("{{a}}", 1000), valueOfA, 100); len(got) > 110 {
		t.Errorf("it goes on to %d bytes", len(got))
	}
}

// FuzzReplaceNames checks that a template stays as it is if no name has a value.
func FuzzReplaceNames(f *testing.F) {
	f.Add("x{{ a }}{{{b}}}")
	f.Add("}} {{")
	f.Fuzz(func(t *testing.T, template string) {
		got, isClosed := replaceNames(template, func(string) *yaml.Node { return nil }, len(template))
		if isClosed && got != template {
			t.Errorf("%q became %q", template, got)
		}
	})
}
