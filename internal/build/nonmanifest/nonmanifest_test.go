package nonmanifest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
)

// marked lists the files that Mark makes unwanted, when the user names one folder among the given files.
func marked(t *testing.T, named string, texts map[string]string) (paths []string) {
	t.Helper()
	t.Chdir(t.TempDir())
	tree := fstest.MapFS{}
	for path, text := range texts {
		tree[path] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(".", tree); err != nil {
		t.Fatal(err)
	}
	input, err := load.List(t.Context(), files.Disk(nil), []string{named}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	Mark(input)
	for _, f := range input.Listed {
		if f.Unwanted {
			paths = append(paths, filepath.ToSlash(f.Path))
		}
	}
	return paths
}

func TestMark(t *testing.T) {
	for name, c := range map[string]struct {
		named string
		texts map[string]string
		want  []string
	}{
		"hidden folders and test data": {
			named: ".",
			texts: map[string]string{".github/a.yaml": "", "app/a.yaml": "", "app/testdata/a.yaml": ""},
			want:  []string{".github/a.yaml", "app/testdata/a.yaml"},
		},
		"test data that the user names": {
			named: "testdata",
			texts: map[string]string{"testdata/a.yaml": ""},
		},
		"the numbered steps of a kuttl test": {
			named: ".",
			texts: map[string]string{"app/00-assert.yaml": "", "app/00-install.yaml": "", "app/web.yaml": ""},
			want:  []string{"app/00-assert.yaml", "app/00-install.yaml"},
		},
		"the resources of a Kyverno test, but not its policy": {
			named: ".",
			texts: map[string]string{
				"tests/kyverno-test.yaml": "policies: [policy.yaml]\nresources: [pod.yaml]\n",
				"tests/pod.yaml":          "",
				"tests/policy.yaml":       "",
			},
			want: []string{"tests/pod.yaml"},
		},
		"a file that Terraform fills in": {
			named: ".",
			texts: map[string]string{
				"main.tf":     `body = templatefile("${path.module}/filled.yaml", {})`,
				"filled.yaml": "name: ${name}\n",
				"other.yaml":  "name: ${name}\n",
			},
			want: []string{"filled.yaml"},
		},
		"Terraform's syntax, unless it is in a block scalar": {
			named: ".",
			texts: map[string]string{"a.yaml": "a: ${jsonencode(b)}\n", "b.yaml": "a: |\n  ${jsonencode(b)}\n"},
			want:  []string{"a.yaml"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := marked(t, c.named, c.texts); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
