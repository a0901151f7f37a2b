package gitops

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// rootsOwnTree finds the files of a source whose URL matches no checkout, but which deploys the cluster's own root.
// It returns nil for any other source.
func (c *Cluster) rootsOwnTree(source Source) *Tree {
	own := c.Repository
	if source.IsBootstrap && source.Kind == cache.GitRepository {
		return c.treeOf(own, own.Tree, source)
	}
	if (source.IsBootstrap || source.URL == "") && c.hasRootFrom(own.Tree, source) {
		return own.Tree
	}
	return c.syncedTree(source)
}

// syncedTree finds the top folder of a source that a FluxInstance syncs. That is the folder from which the sync's path
// leads to the root. An artifact may be made from any folder above the root, and the outermost wins.
// The result is nil if there is no such folder.
func (c *Cluster) syncedTree(source Source) *Tree {
	if source.Synced == nil {
		return nil
	}
	paths := source.Synced()
	tops := c.Repository.top.candidates()
	if source.Kind == cache.OCIArtifact {
		tops = c.foldersAboveRoot()
	}
	i := slices.IndexFunc(tops, func(top string) bool { return c.anyContainsRoot(top, paths) })
	if i < 0 {
		return nil
	}
	return &Tree{input: c.Input, top: &topFolder{path: tops[i]}}
}

// anyContainsRoot reports whether any of the paths below a top folder contains the cluster's root.
// The top folder itself contains every root, and so does not count.
func (c *Cluster) anyContainsRoot(top string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return !isTop(path) && files.Contains(filepath.Join(top, filepath.Clean("/"+path)), c.rootFolder)
	})
}

func isTop(below string) bool { return path.Clean("/"+below) == "/" }

// foldersAboveRoot lists the root's ancestors, outermost first.
// It starts at the top of the checkout or, without git, at the outermost folder that may be the top.
func (c *Cluster) foldersAboveRoot() (folders []string) {
	tops := c.Repository.top.candidates()
	outermost := tops[len(tops)-1]
	for folder := c.rootFolder; folder != outermost && files.Contains(outermost, folder); {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	slices.Reverse(folders)
	return folders
}

// hasRootFrom reports whether the cluster deploys its root from a source.
// The root is always read from the work tree, so the work tree is then used in place of that source's ref.
func (c *Cluster) hasRootFrom(workTree *Tree, source Source) bool {
	paths := source.Deployed()
	deploysTop := source.IsBootstrap && source.Kind == cache.GitRepository && slices.ContainsFunc(paths, isTop)
	return slices.ContainsFunc(workTree.top.candidates(), func(top string) bool {
		return c.anyContainsRoot(top, paths) || deploysTop && files.Contains(top, c.rootFolder)
	})
}
