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

// wordsIn lists the words in the kustomization's comments that match a pattern.
func (l *layer) wordsIn(comments *regexp.Regexp) []string {
	return word().FindAllString(strings.Join(comments.FindAllString(string(l.content().source.Text), -1), "\n"), -1)
}

// pathsInComments returns the real paths that the words in the kustomizations' comments would lead to.
// The schemas that a function names count as well, since they need not be listed either.
func (p *project) pathsInComments() map[string]bool {
	paths := map[string]bool{}
	for _, l := range p.byFolder {
		schemas := flatMap(l.functions, func(f *function) []string { return f.consulted("schemas") })
		for _, name := range append(l.wordsIn(anyComment()), schemas...) {
			name = strings.TrimRight(strings.Trim(name, "`():;"), ".")
			path := filepath.Join(l.folder, name)
			if isOwnOrAbove := strings.HasPrefix(l.folder+"/", path+"/"); !isOwnOrAbove {
				paths[path] = true
			}
		}
	}
	return paths
}

// foldersCommentedOut returns the folders that commented-out entries name.
// An entry for an unused file of Flux objects, such as wiki/ks.yaml, counts as naming its folder.
func (p *project) foldersCommentedOut() files.PathSet {
	folders := files.PathSet{}
	for _, l := range p.byFolder {
		for _, name := range l.wordsIn(commentedOutEntry()) {
			path := l.from.RealPath(l.pathOf(name))
			if f := p.files[path]; f != nil && !f.isUsed && f.isForFlux() {
				path = filepath.Dir(path)
			}
			if !files.Contains(path, l.folder) && files.IsFolder(l.from, path) {
				folders[path] = true
			}
		}
	}
	return folders
}

// isInComment reports whether a comment names a real path, or a folder above it that has no kustomization.
func (p *project) isInComment(real string) bool {
	for path := real; path != filepath.Dir(path); path = filepath.Dir(path) {
		if path != real && p.byFolder[path] != nil {
			return false
		}
		if p.commentedPaths()[path] {
			return true
		}
	}
	return false
}

// baseFolderNames are the usual names of the folders in which bases and components are kept.
var baseFolderNames = []string{"base", "bases", "component", "components"}

// isPartial reports whether a kustomization that no other includes is meant to be included all the same.
// The folder that the user names is taken to be complete.
func (p *project) isPartial(root *layer) bool {
	if root.folder == p.input.Root() {
		return false
	}
	isForParts := func(folder string) bool { return slices.Contains(baseFolderNames, filepath.Base(folder)) }
	return isForParts(root.folder) || isForParts(filepath.Dir(root.folder)) || p.isInComment(root.folder)
}
