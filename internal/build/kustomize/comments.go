package kustomize

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
)

var (
	anyComment        = lazy.Regexp(`(?m)(^|[ \t])#.*`)
	commentedOutEntry = lazy.Regexp(`(?m)^[ \t]*#[# \t]*(- |path:).*`)
	word              = lazy.Regexp(`[^\s"',=#\[\]{}]+`)
)

// wordsIn lists the words in those comments of the kustomization that match a pattern.
func (l *layer) wordsIn(comments *regexp.Regexp) []string {
	return word().FindAllString(strings.Join(comments.FindAllString(string(l.content().source.Text), -1), "\n"), -1)
}

// pathsInComments has the real paths that the words in the kustomizations' comments would lead to.
// The schemas that a function names count as well, since those need not be listed either.
func (p *project) pathsInComments() map[string]bool {
	paths := map[string]bool{}
	for _, l := range p.byFolder {
		schemas := flatMap(l.functions, func(f *function) []string { return f.consulted("schemas") })
		for _, name := range append(l.wordsIn(anyComment()), schemas...) {
			if path := filepath.Join(l.folder, strings.TrimRight(strings.Trim(name, "`():;"), ".")); !strings.HasPrefix(l.folder+"/", path+"/") {
				paths[path] = true
			}
		}
	}
	return paths
}

// foldersSwitchedOff has the folders that commented-out entries name. An entry such as wiki/ks.yaml stands for its folder.
func (p *project) foldersSwitchedOff() files.PathSet {
	folders := files.PathSet{}
	for _, l := range p.byFolder {
		for _, name := range l.wordsIn(commentedOutEntry()) {
			path := l.from.RealPath(l.pathOf(name))
			if f := p.files[path]; f != nil && !f.used && f.isForFlux() {
				path = filepath.Dir(path)
			}
			if !files.Holds(path, l.folder) && files.IsFolder(l.from, path) {
				folders[path] = true
			}
		}
	}
	return folders
}

// isInComment reports whether a comment names a real path, or a folder above it that is no kustomization's.
func (p *project) isInComment(real string) bool {
	for path := real; path != filepath.Dir(path); path = filepath.Dir(path) {
		if path != real && p.byFolder[path] != nil {
			return false
		}
		if p.commented()[path] {
			return true
		}
	}
	return false
}

// partNames are those of the folders in which bases and components are kept.
var partNames = []string{"base", "bases", "component", "components"}

// isPart reports whether a kustomization that no other includes is meant to be included all the same.
// One that the user names is taken to be whole.
func (p *project) isPart(root *layer) bool {
	if root.folder == p.input.Root() {
		return false
	}
	isForParts := func(folder string) bool { return slices.Contains(partNames, filepath.Base(folder)) }
	return isForParts(root.folder) || isForParts(filepath.Dir(root.folder)) || p.isInComment(root.folder)
}
