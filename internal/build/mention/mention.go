// Package mention tells whether a script, a workflow or a page of the input names a folder, as one does that applies it by hand.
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

// Of reports whether any file gives the path of a folder, or at least its last two names.
// A variable in such a path stands for any name, and a near miss of the last name counts too.
func Of(input *load.Input, folder string) bool {
	type key struct{}
	byParent, _ := load.Once(input, key{}, func() (map[string][]path, error) { return indexPaths(input), nil })
	wanted := strings.Split(filepath.ToSlash(folder), "/")
	isTypo := func(name string) bool {
		return suggest.Nearest(name, wanted[len(wanted)-1:]) != "" && !files.Exists(input.Files, filepath.Join(folder, "..", name))
	}
	return slices.ContainsFunc(byParent[filepath.Base(filepath.Dir(folder))], func(p path) bool {
		return p.isEndOf(wanted) || p[:len(p)-1].isEndOf(wanted[:len(wanted)-1]) && isTypo(p[len(p)-1])
	})
}

// path is the names of a relative path, with * for one that has a variable.
type path []string

func (p path) isEndOf(names []string) bool {
	fits := func(own, name string) bool { return own == "*" || own == name }
	return len(p) <= len(names) && slices.EqualFunc(p, names[len(names)-len(p):], fits)
}

// maxSize spares the search of generated files.
const maxSize = 200 << 10

// textExtensions are those of scripts, configurations and pages. A Makefile and many scripts have none.
var textExtensions = []string{
	"", ".sh", ".bash", ".ps1", ".py", ".go", ".mk", ".just", ".groovy",
	".tf", ".hcl", ".toml", ".yaml", ".yml", ".md", ".adoc", ".rst", ".txt",
}

// indexPaths has the paths in the files of the input's folder, by their last name but one.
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
		if load.MayDeploy(text) { // what a deployer's variables stand for is known from following it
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

func pathsIn(text string) (paths []path) {
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`,;:=()[]", r) }
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "/") {
			continue
		}
		line = strings.ReplaceAll(line, "*", "?") // a pattern takes in all that there is, and so says nothing of one folder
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

// pathOf leaves out what only says where a path starts, and the name of a kustomization at its end.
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
