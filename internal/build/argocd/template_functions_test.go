package argocd

import (
	"strings"
	"testing"
)

// applicationset/utils/template_functions.go: SanitizeName.
func TestNormalize(t *testing.T) {
	for text, want := range map[string]string{
		"Shop_EU.1":              "shop-eu.1",
		"-a//b.":                 "a--b",
		strings.Repeat("a", 300): strings.Repeat("a", 253),
	} {
		if got := normalize(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// applicationset/utils/utils.go: SlugifyName.
func TestSlugify(t *testing.T) {
	for want, args := range map[string][]any{
		"feat-my-branch-1-2": {"Feat/My__Branch 1.2!"},
		"feat-my":            {9, "feat/my-branch"},
		"feat-my-b":          {9, false, "feat/my-branch"},
		"feat":               {5, false, "feat/my-branch"},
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
