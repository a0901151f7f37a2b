package argocd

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
	for template, want := range map[string]string{"x{{a}}y{{ a }}": "x{{a}}!y{{a}}!", "{{ b }}{{}}": "{{ b }}{{}}", "{{a": "{{a", "}}{{a}}": "}}{{a}}!"} {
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

// FuzzReplaceNames wants a template to stay as it is if no name has a value.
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

func TestSlugify(t *testing.T) {
	for want, args := range map[string][]any{
		"feat-my-branch-1-2": {"Feat/My__Branch 1.2!"},
		"feat-my":            {9, "feat/my-branch"},
		"feat-my-b":          {9, false, "feat/my-branch"},
		"fea":                {3, "feature"},
	} {
		if got, err := slugify(args...); got != want || err != nil {
			t.Errorf("%v gives %q and %v, want %q", args, got, err, want)
		}
	}
	if _, err := slugify("9", "text"); err == nil {
		t.Error("a length that is text passes")
	}
}
