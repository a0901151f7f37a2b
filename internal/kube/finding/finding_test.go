package finding

import (
	"fmt"
	"slices"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestRulePatterns(t *testing.T) {
	for _, c := range []struct {
		pattern string
		want    bool
	}{
		{"yaml/syntax", true},
		{"yaml/*", true},
		{"*", true},
		{"y*x", true},
		{"yaml", false},
		{"schema/*", false},
		{"[", false},
	} {
		if got := MatchesRule(c.pattern, Syntax.Name); got != c.want {
			t.Errorf("%q: got %v, want %v", c.pattern, got, c.want)
		}
	}
	if got, want := SplitPatterns(" a/b,c/*\n d, "), []string{"a/b", "c/*", "d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestForOutput(t *testing.T) {
	f := New(Unchecked, "not in the cache").WithHelp("pull it").WithMissingInput("shop", Pull)
	for _, c := range []struct {
		name    string
		finding Finding
		rule    *Rule
		help    string
		remedy  *Remedy
	}{
		{"not marked", f, Unchecked, "pull it", Pull},
		{"marked", f.BlockingOutput(RenderFailed, ""), RenderFailed, "pull it", Pull},
		{"marked with help", f.BlockingOutput(RenderFailed, "exclude it"), RenderFailed, "exclude it", nil},
	} {
		got := c.finding.ForOutput()
		if got.Rule() != c.rule || got.Help() != c.help || got.MissingInput().Remedy != c.remedy {
			t.Errorf("%s: got %s, %q and %v", c.name, got.Rule().Name, got.Help(), got.MissingInput().Remedy)
		}
	}
}

func TestLocationMovesToTheIncludingEntry(t *testing.T) {
	pulled := Location{File: "cache/a.yaml", Exact: true, SecretWords: []string{"pip"}}.WithNote("patched")
	entry := Location{File: "kustomization.yaml", Exact: true}.WithNote("deployed")
	got := pulled.IncludedBy(entry, "in cache/a.yaml")
	if got.File != entry.File || got.Exact || !slices.Equal(got.SecretWords, pulled.SecretWords) {
		t.Errorf("got %#v", got)
	}
	if want := "in cache/a.yaml\npatched\ndeployed"; got.Way.String() != want {
		t.Errorf("got the way %q, want %q", got.Way, want)
	}
}

func TestMovedAlsoMovesTheNotes(t *testing.T) {
	original := Location{File: "a.yaml"}.WithNote("here")
	moved := original.Moved(func(l Location) Location {
		l.File = "base/" + l.File
		return l
	})
	got := []string{moved.File, moved.Way[0].Location().File, original.Way[0].Location().File}
	if want := []string{"base/a.yaml", "base/a.yaml", "a.yaml"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNarrowed(t *testing.T) {
	for _, c := range []struct {
		name, text string
		substring  Substring
		want       string
	}{
		{"the key is skipped", "run: a run\n", Substring{"a run", 2, 5}, "1:8"},
		{"a repeated word", "run: |\n  ls\n  ls\n", Substring{"ls\nls\n", 3, 5}, "3:3"},
		{"an escaped word stays put", `run: "a\u0062"`, Substring{"ab", 0, 2}, "1:1"},
		{"no substring", "run: ls\n", Substring{}, "1:1"},
	} {
		tree := yamltext.NewText("a.yaml", []byte(c.text)).Documents()[0].Parse()
		key := LocationOf(tree.SpanOf(tree.Root.Content[0]))
		key.Exact = true
		span := key.Narrowed(c.substring).Span
		if got := fmt.Sprintf("%d:%d", span.Line, span.Column); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
