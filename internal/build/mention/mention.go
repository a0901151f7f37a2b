// Package mention reports whether a script, a workflow or a page of the input names a folder.
// That is a sign that somebody applies the folder by hand.
package mention

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// Of reports whether any file has the path of a folder, or at least its last two names.
// A variable in such a path matches any name, and a typo of the last name counts too.
func Of(input *load.Input, folder string) bool {
	type key struct{}
	byParent, _ := load.Once(input, key{}, func() (map[string][]path, error) { return indexPaths(input), nil })
	wanted := strings.Split(filepath.ToSlash(folder), "/")
	isTypo := func(name string) bool {
		isNear := suggest.Nearest(name, wanted[len(wanted)-1:]) != ""
		return isNear && !files.Exists(input.Files, filepath.Join(folder, "..", name))
	}
	return slices.ContainsFunc(byParent[filepath.Base(filepath.Dir(folder))], func(p path) bool {
		if p.isEndOf(wanted) {
			return true
		}
		parent, name := p[:len(p)-1], p[len(p)-1]
		return parent.isEndOf(wanted[:len(wanted)-1]) && isTypo(name)
	})
}

// path is the names of a relative path, with * for a name that has a variable.
type path []string

func (p path) isEndOf(names []string) bool {
	fits := func(own, name string) bool { return own == "*" || own == name }
	return len(p) <= len(names) && slices.EqualFunc(p, names[len(names)-len(p):], fits)
}

// maxSize keeps large, generated files out of the search.
const maxSize = 200 << 10

// textExtensions are the extensions of scripts, configurations and pages. A Makefile and many scripts have none.
var textExtensions = []string{
	"", ".sh", ".bash", ".ps1", ".py", ".go", ".mk", ".just", ".groovy",
	".tf", ".hcl", ".toml", ".yaml", ".yml", ".md", ".adoc", ".rst", ".txt",
}

// indexPaths finds the paths that the files in the input's folder mention, and groups them by their parent's name.
func indexPaths(input *load.Input) map[string][]path {
	names, _ := input.Tree(input.Root()) // a folder that cannot be listed has been reported
	found := parallel.Map(names, func(name string) []path {
		file := filepath.Join(input.Root(), name)
		if !slices.Contains(textExtensions, filepath.Ext(name)) {
			return nil
		}
		if info, err := input.Files.Stat(file); err != nil || info.Size() > maxSize {
			return nil
		}
		text, _ := input.Files.Read(file) // what cannot be read mentions nothing
		paths := pathsIn(string(text))
		if load.MayDeploy(text) { // following the deployer has shown what its variables mean
			paths = slices.DeleteFunc(paths, func(p path) bool { return slices.Contains(p, "*") })
		}
		return paths
	})
	byParent := map[string][]path{}
	for _, p := range slices.Concat(found...) {
		byParent[p[len(p)-2]] = append(byParent[p[len(p)-2]], p)
	}
	return byParent
}

var variable = lazy.Regexp(`\$?\{\{[^{}]*\}\}|\$\{[^{}]*\}|\$\([^()]*\)|\$\w+|<[\w -]+>`)

// pathsIn finds the words of a text that are paths of at least two names.
func pathsIn(text string) (paths []path) {
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`,;:=()[]", r) }
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "/") {
			continue
		}
		// A glob matches all folders, and so says nothing of any one. Keep it apart from the * for a variable.
		line = strings.ReplaceAll(line, "*", "?")
		if strings.ContainsAny(line, "${<") {
			line = variable().ReplaceAllString(line, "*")
		}
		for word := range strings.FieldsFuncSeq(line, isBreak) {
			if p := pathOf(word); len(p) >= 2 {
				paths = append(paths, p)
			}
		}
	}
	return paths
}

// pathOf splits a word into names. It drops leading variables and "..", and the file name of a kustomization.
func pathOf(word string) (p path) {
	for name := range strings.SplitSeq(strings.TrimRight(word, "."), "/") {
		if strings.Contains(name, "*") {
			name = "*"
		}
		isStart := len(p) == 0 && (name == "*" || name == "..")
		if name != "" && name != "." && !isStart && !slices.Contains(manifest.KustomizationNames, name) {
			p = append(p, name)
		}
	}
	return p
}
