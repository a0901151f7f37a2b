package load

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// enter makes a temporary folder with the given files the working folder.
func enter(t *testing.T, texts map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	tree := fstest.MapFS{}
	for path, text := range texts {
		tree[path] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(".", tree); err != nil {
		t.Fatal(err)
	}
}

// describe returns a file's path, and says if it was named or is unwanted.
func describe(f File) string {
	path := filepath.ToSlash(f.Path)
	switch {
	case !f.Walked:
		return path + " (named)"
	case f.Unwanted:
		return path + " (unwanted)"
	}
	return path
}

func TestList(t *testing.T) {
	enter(t, map[string]string{
		"app/.gitignore":           "ignored.yaml\n",
		"app/README.md":            "",
		"app/a.yaml":               "",
		"app/ignored.yaml":         "",
		"app/more/b.json":          "",
		"chart/Chart.yaml":         "",
		"chart/templates/pod.yaml": "",
		"prod/kustomization.yaml":  "",
		"prod/patch.yaml":          "",
	})
	for name, c := range map[string]struct {
		paths   []string
		options Options
		want    []string
	}{
		"a folder, without its ignored and other files": {
			paths: []string{"app"},
			want:  []string{"app/a.yaml", "app/more/b.json"},
		},
		"named files, whatever they are": {
			paths: []string{"app/README.md", "app/ignored.yaml"},
			want:  []string{"app/README.md (named)", "app/ignored.yaml (named)"},
		},
		"a file that is both walked and named": {
			paths: []string{"app", "app/a.yaml"},
			want:  []string{"app/a.yaml (named)", "app/more/b.json"},
		},
		"an excluded folder": {
			paths:   []string{"app"},
			options: Options{Exclude: []string{"more/"}},
			want:    []string{"app/a.yaml"},
		},
		"an omitted file": {
			paths:   []string{"app"},
			options: Options{Omit: []string{"app/a.yaml"}},
			want:    []string{"app/more/b.json"},
		},
		"a chart": {
			paths: []string{"chart"},
			want:  []string{"chart/Chart.yaml", "chart/templates/pod.yaml (unwanted)"},
		},
		"a kustomization that is to be printed": {
			paths:   []string{"prod"},
			options: Options{OwnOutput: true},
			want:    []string{"prod/kustomization.yaml"},
		},
		"an absent folder at an earlier revision": {
			paths:   []string{"absent"},
			options: Options{AbsentIsEmpty: true},
		},
	} {
		input, err := List(t.Context(), files.Disk(nil), c.paths, c.options)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var got []string
		for _, f := range input.Listed {
			got = append(got, describe(f))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNamesStartAtTheInnermostCommonFolder(t *testing.T) {
	enter(t, map[string]string{"apps/web/prod/a.yaml": "", "apps/db/a.yaml": ""})
	for want, paths := range map[string][]string{
		".":             {"apps/web/prod/a.yaml"},
		"prod":          {"apps/web"},
		"web/prod":      {"apps/web/prod", "apps/db"},
		"apps/web/prod": {"."},
	} {
		input, err := List(t.Context(), files.Disk(nil), paths, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := input.NameOf("apps/web/prod"); got != want {
			t.Errorf("%q: got %q, want %q", paths, got, want)
		}
	}
}

func TestMayDeploy(t *testing.T) {
	for text, want := range map[string]bool{
		"apiVersion: helm.toolkit.fluxcd.io/v2":                         true,
		"apiVersion: fluxcd.controlplane.io/v1":                         true,
		"apiVersion: argoproj.io/v1alpha1\nkind: Application":           true,
		`{"apiVersion":"argoproj.io/v1alpha1","kind":"ApplicationSet"}`: true,
		"apiVersion: argoproj.io/v1alpha1\nkind: Rollout":               false,
		"kustomize.toolkit.fluxcd.io/prune: disabled":                   false,
	} {
		if got := MayDeploy([]byte(text)); got != want {
			t.Errorf("%q: got %t, want %t", text, got, want)
		}
	}
}
