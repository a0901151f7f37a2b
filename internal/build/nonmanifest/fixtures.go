package nonmanifest

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/wildcard"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// testTool describes a tool whose tests name files, and says which of those files are fixtures.
type testTool struct {
	group string
	// fileName is the name of a test file that needs no apiVersion.
	fileName string
	// subjects are the keys below which a test names what it tests. Such a file may be deployed, wherever it is.
	subjects []string
	// assertions are the keys below which a test names partial objects, which are fixtures wherever they are.
	// A file below any other key is a fixture only if it is in a folder of tests.
	assertions []string
}

var testTools = []testTool{
	{group: "chainsaw.kyverno.io", assertions: []string{"assert", "error", "patch", "update"}},
	{group: "kuttl.dev", assertions: []string{"assert", "error", "testDirs"}},
	{group: "cli.kyverno.io", fileName: "kyverno-test.yaml", subjects: []string{"policies", "exceptions"}},
	{group: "test.gatekeeper.sh", subjects: []string{"template", "constraint"}},
}

var (
	// In kuttl's and Chainsaw's short form, the numbered files of a folder are the steps of a test.
	step           = lazy.Regexp(`^\d+-`)
	plainAssert    = lazy.Regexp(`^\d+-assert\.ya?ml$`)
	anyAssertion   = lazy.Regexp(`^\d+-(assert|errors)\b`)
	testFolderName = lazy.Regexp(`(?i)(^|[._-])(tests?|e2e|kuttl|chainsaw)($|[._-])`)
)

// fixturesOf lists the fixtures that a test or an assertion reveals. It is empty for any other file.
func (s *search) fixturesOf(f load.File, source *yamltext.Source) (fixtures []string) {
	folder := filepath.Dir(f.Real)
	name := filepath.Base(f.Real)
	switch {
	case anyAssertion().MatchString(name) && s.enclosingTestFolder(folder) != "":
		return []string{folder}
	case plainAssert().MatchString(name):
		return s.entriesOf(folder, step().MatchString)
	}
	i := slices.IndexFunc(testTools, func(tool testTool) bool {
		return name == tool.fileName || bytes.Contains(source.Text, []byte(tool.group+"/v"))
	})
	if i < 0 {
		return nil
	}
	tool := testTools[i]
	for _, document := range source.Documents() {
		root := document.Parse().Root
		if name == tool.fileName || strings.HasPrefix(yamlnode.TextAt(root, "apiVersion"), tool.group+"/") {
			fixtures = append(fixtures, s.fixturesNamedBy(tool, folder, root)...)
		}
	}
	return fixtures
}

// enclosingTestFolder returns the outermost folder of tests that contains a folder, or "".
func (s *search) enclosingTestFolder(folder string) string {
	for _, above := range slices.Backward(s.input.Ancestors(folder)) {
		if !s.input.IsNamed(above) && testFolderName().MatchString(filepath.Base(above)) {
			return above
		}
	}
	return ""
}

// fixturesNamedBy lists the fixtures that a test in a folder names.
func (s *search) fixturesNamedBy(tool testTool, folder string, test *yaml.Node) (fixtures []string) {
	tests := cmp.Or(s.enclosingTestFolder(folder), folder)
	isAmongTests := func(path string) bool {
		if s.input.IsNamed(tests) { // the rest of the input is below that folder too
			return filepath.Dir(path) == tests && manifest.HasExtension(path) || s.enclosingTestFolder(path) != ""
		}
		return path != tests && files.Contains(tests, path)
	}
	yamlnode.Walk(test, func(key string, n *yaml.Node) bool {
		switch {
		case slices.Contains(tool.subjects, key), key == "metadata":
			return false
		case slices.Contains(tool.assertions, key):
			isAbove := func(path string) bool { return files.Contains(path, folder) }
			fixtures = append(fixtures, slices.DeleteFunc(s.pathsIn(folder, yamlnode.Texts(n)), isAbove)...)
		}
		for _, path := range s.pathsIn(folder, []string{n.Value}) {
			if isAmongTests(path) && !files.Contains(path, folder) {
				fixtures = append(fixtures, path)
			}
		}
		return true
	})
	return fixtures
}

// pathsIn lists the files and folders that the words of the texts name, so that paths in a test's scripts count too.
// The last name of a path may be a pattern.
func (s *search) pathsIn(folder string, texts []string) (paths []string) {
	for word := range strings.FieldsSeq(strings.Join(texts, " ")) {
		if !manifest.HasExtension(word) && (!strings.Contains(word, "/") || strings.Contains(word, "*")) {
			continue
		}
		parent, pattern := filepath.Split(filepath.Join(folder, word))
		paths = append(paths, s.entriesOf(parent, wildcard.Text(pattern))...)
	}
	return paths
}

func (s *search) entriesOf(folder string, wanted func(name string) bool) (paths []string) {
	entries, _ := s.input.Files.List(folder) // a word need not be a path
	for _, entry := range entries {
		if wanted(entry.Name()) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}
