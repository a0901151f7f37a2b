package complete

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

const (
	caret   = "‸"
	service = "apiVersion: v1\nkind: Service\nspec:\n"
)

// emptyRun is the input for a folder that builds nothing.
func emptyRun(t testing.TB) Input {
	t.Helper()
	catalog, err := openapi.NewCatalog("")
	if err != nil {
		t.Fatal(err)
	}
	run := Run{Kinds: func() stage.Kinds { return stage.Kinds{Shared: catalog} }}
	return Input{Run: run, Files: files.Disk(nil), Catalog: catalog, RunWith: func(_, _ []byte) Run { return run }}
}

// cursorIn returns the cursor at the caret in a text.
func cursorIn(file, text string) assist.Cursor {
	before, after, _ := strings.Cut(text, caret)
	line := before[strings.LastIndex(before, "\n")+1:]
	at := yamlnode.Position{Line: strings.Count(before, "\n") + 1, Column: utf8.RuneCountInString(line) + 1}
	return assist.Cursor{File: file, Text: []byte(before + after), Position: at}
}

func TestTheTextsThatAreOffered(t *testing.T) {
	in := emptyRun(t)
	folder := t.TempDir()
	for _, c := range []struct {
		name, file, text string
		want             []string
	}{
		{"an enum", "a.yaml", service + "  sessionAffinity: ‸", []string{"ClientIP", "None"}},
		{"after a colon", "a.yaml", service + "  sessionAffinity:‸", []string{" ClientIP", " None"}},
		{"within quotes", "a.yaml", service + "  sessionAffinity: 'C‸", []string{"ClientIP'", "None'"}},
		{"a key", "a.yaml", service + "  sessionAffinityConfig:\n    cl‸", []string{"clientIP: "}},
		{"a key with its colon", "a.yaml", service + "  sessionAffinityConfig:\n    cl‸: {}", []string{"clientIP"}},
		{
			"JSON", "a.json",
			`{"apiVersion": "v1", "kind": "Service", "spec": {"sessionAffinity": ‸}}`,
			[]string{`"ClientIP"`, `"None"`},
		},
		{
			"an item of a ServiceList", "a.yaml",
			"apiVersion: v1\nkind: ServiceList\nitems:\n- spec: {sessionAffinity: ‸}",
			[]string{"ClientIP", "None"},
		},
		{
			"an inline patch", "kustomization.yaml",
			"patches:\n- patch: |\n    apiVersion: v1\n    kind: Service\n    spec:\n      sessionAffinity: ‸",
			[]string{"ClientIP", "None"},
		},
		{"a kustomization's field", "kustomization.yaml", "sortOptions: {order: ‸}", []string{"fifo", "legacy"}},
		{"a chart's apiVersion", "Chart.yaml", "apiVersion: ‸", []string{"v2", "v1"}},
		{"another tool's file", "a.yaml", "jobs: {}\nst‸", nil},
		{"within a key that is a mapping", "a.yaml", " { {‸", nil},
		{"a comment", "a.yaml", service + "  # ‸", nil},
	} {
		var got []string
		for _, offer := range At(in, cursorIn(filepath.Join(folder, c.file), c.text)) {
			got = append(got, offer.Edit.Text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestToolFileOf(t *testing.T) {
	kustomization, chart := &toolFiles[0], &toolFiles[1]
	for _, c := range []struct {
		file string
		meta typeMeta
		want *toolFile
	}{
		{"kustomization.yaml", typeMeta{}, kustomization},
		{"a.yaml", typeMeta{"kustomize.config.k8s.io/v1alpha1", "Component"}, kustomization},
		{"kustomization.yaml", typeMeta{"kustomize.toolkit.fluxcd.io/v1", "Kustomization"}, nil},
		{"Chart.yaml", typeMeta{apiVersion: "v2"}, chart},
		{"a.yaml", typeMeta{apiVersion: "v1"}, nil},
	} {
		if got := toolFileOf(c.file, c.meta); got != c.want {
			t.Errorf("%s with %v: got %v, want %v", c.file, c.meta, got, c.want)
		}
	}
}

// FuzzAt checks that no label is offered twice, and that each edit replaces a range within one line, as editors demand.
func FuzzAt(f *testing.F) {
	f.Add(service + "  ports:\n    ‸")
	f.Add(service + "  type: \"N‸\" # why")
	f.Add("apiVersion: v1\nkind: List\nitems:\n- {kind: Pod, spec: {‸}}")
	f.Add("patch: |\n  kind: Pod\n  sp‸\n")
	in := emptyRun(f)
	file := filepath.Join(f.TempDir(), "a.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		seen := map[string]bool{}
		for _, offer := range At(in, cursorIn(file, text)) {
			start, end := offer.Edit.Start, offer.Edit.End
			if seen[offer.Label] || start.Line != end.Line || start.Column < 1 || start.Column > end.Column {
				t.Fatalf("%q is repeated, or has the range %v to %v", offer.Label, start, end)
			}
			seen[offer.Label] = true
		}
	})
}
