package aside

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// testTool says which of the files that a tool's tests name are fixtures.
type testTool struct {
	group string
	// subjects are the keys below which a test names what it tests. That may be deployed, wherever it lies.
	subjects []string
	// expectations are the keys below which it names fixtures. Any other file is one only in the test's own folder.
	expectations []string
}

var testTools = []testTool{
	{group: "chainsaw.kyverno.io", expectations: []string{"assert", "error", "patch", "update"}},
	{group: "kuttl.dev", expectations: []string{"assert", "error"}},
	{
		group:        "cli.kyverno.io",
		subjects:     []string{"policies", "exceptions"},
		expectations: []string{"resources", "targetResources", "results"},
	},
	{
		group:        "test.gatekeeper.sh",
		subjects:     []string{"template", "constraint"},
		expectations: []string{"cases"},
	},
}

// assertStep is the name by which kuttl and Chainsaw know an assertion, in a folder whose numbered files are a test's steps.
var assertStep = lazy.Regexp(`^\d+-assert(-[^.]*)?\.ya?ml$`)

// fixturesOf is empty unless the file is a test.
func (s *search) fixturesOf(test load.File, text []byte) (fixtures []string) {
	folder := filepath.Dir(test.Real)
	if assertStep().MatchString(filepath.Base(test.Real)) {
		return []string{folder}
	}
	i := slices.IndexFunc(testTools, func(tool testTool) bool { return bytes.Contains(text, []byte(tool.group+"/v")) })
	if i < 0 {
		return nil
	}
	source, err := snapshot.Source(s.input.Files, test.Path)
	if err != nil {
		return nil
	}
	for _, document := range source.Documents() {
		if root := document.Parse().Root; strings.HasPrefix(yamlnode.TextAt(root, "apiVersion"), testTools[i].group+"/") {
			fixtures = append(fixtures, s.namedBy(testTools[i], folder, root)...)
		}
	}
	return fixtures
}

func (s *search) namedBy(tool testTool, folder string, test *yaml.Node) (fixtures []string) {
	yamlnode.Walk(test, func(key string, n *yaml.Node) bool {
		if slices.Contains(tool.expectations, key) {
			fixtures = append(fixtures, s.filesIn(folder, yamlnode.Texts(n))...)
		}
		isElsewhere := func(path string) bool { return !files.Holds(folder, path) }
		if slices.Contains(tool.subjects, key) {
			return false
		}
		fixtures = append(fixtures, slices.DeleteFunc(s.filesIn(folder, []string{n.Value}), isElsewhere)...)
		return true
	})
	return fixtures
}

// filesIn lists the manifests that the words of some texts name, so that those in a test's scripts count too. A name may be a pattern.
func (s *search) filesIn(folder string, texts []string) (paths []string) {
	for word := range strings.FieldsSeq(strings.Join(texts, " ")) {
		if !manifest.HasExtension(word) {
			continue
		}
		parent, pattern := filepath.Split(filepath.Join(folder, word))
		entries, _ := s.input.Files.List(parent) // a word need not be a path
		for _, entry := range entries {
			if matches, _ := filepath.Match(pattern, entry.Name()); matches {
				paths = append(paths, filepath.Join(parent, entry.Name()))
			}
		}
	}
	return paths
}
