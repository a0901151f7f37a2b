package argocd_test

// Argo CD cannot be linked or run in the tests. So each test in this package names the file and the function
// of Argo CD 3.6 that it follows, and its cases are what that function's source says.

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint"
)

// repository replaces the word URL in the tests' files.
const repository = "https://git.example.com/ops/platform"

type tree = map[string]string

// deployment is a test case: the settings of an Application or a set, and what they deploy.
type deployment struct {
	name, given string
	files       tree
	// want has a line for each object that is deployed, and the start of each finding's message. They are sorted.
	want []string
}

// run lints and shows a repository in which root is argo/root.yaml.
// describe returns an object's line in want, or "" for an object that does not matter.
func (d deployment) run(t *testing.T, root string, shared tree, describe func(*manifest.Object) string) {
	t.Helper()
	t.Run(d.name, func(t *testing.T) {
		t.Chdir(t.TempDir())
		files := tree{"argo/root.yaml": root, ".git/HEAD": "ref: refs/heads/main\n"}
		maps.Copy(files, shared)
		maps.Copy(files, d.files)
		for name, text := range files {
			must(t, os.MkdirAll(filepath.Dir(name), 0o777))
			must(t, os.WriteFile(name, []byte(strings.ReplaceAll(text, ": URL", ": "+repository)), 0o666))
		}
		config := &fn.Config{Lint: lint.Config{Repositories: []string{repository}}}
		workspace := fn.NewWorkspace(config, fn.Request{Paths: []string{"argo"}})
		report, err := workspace.Lint(t.Context())
		must(t, err)
		_, shown, err := workspace.Show(t.Context())
		must(t, err)
		var objects, findings []string
		for _, o := range manifest.NewBatch(yamltext.NewText("", shown)).Objects() {
			if line := describe(o); line != "" && o.Name() != "root" {
				objects = append(objects, line)
			}
		}
		for _, f := range report.Findings {
			// The catalog may have an older version of Argo CD,
			// and the sets give their values to a chart without templates.
			if !strings.Contains(f.Message, " has no field ") && f.Rule != "helm/unread-value" {
				findings = append(findings, fmt.Sprintf("%s: %s", f.Severity, f.Message))
			}
		}
		slices.Sort(objects)
		slices.Sort(findings)
		isMatch := func(got, want string) bool {
			return got == want || slices.Contains(findings, got) && strings.HasPrefix(got, want)
		}
		if got := append(objects, findings...); !slices.EqualFunc(got, d.want, isMatch) {
			t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(d.want, "\n\t"))
		}
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withJSON returns an object's name, followed by each of the nodes that is not nil.
func withJSON(o *manifest.Object, nodes ...*yaml.Node) string {
	line := []byte(o.Name())
	for _, n := range nodes {
		if n != nil {
			line = yamlnode.AppendJSON(append(line, ' '), n)
		}
	}
	return strings.ReplaceAll(string(line), `"`, "")
}

func lines(texts ...string) []string { return texts }
