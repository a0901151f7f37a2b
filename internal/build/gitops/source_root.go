package gitops

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// rootsOwnTree finds a source that no URL ties to a checkout, but that the cluster's own folder is deployed from.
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

// syncedTree finds the top of a source that Flux is installed with: the folder from which a sync's path leads to the root.
// It is nil if there is none. An artifact may be made from any folder above the root, and the outermost counts.
func (c *Cluster) syncedTree(source Source) *Tree {
	if source.Synced == nil {
		return nil
	}
	paths, tops := source.Synced(), c.Repository.top.candidates()
	if source.Kind == cache.OCIArtifact {
		tops = c.foldersAboveRoot()
	}
	i := slices.IndexFunc(tops, func(top string) bool { return c.leadToRoot(top, paths) })
	if i < 0 {
		return nil
	}
	return &Tree{input: c.Input, top: &top{path: tops[i]}}
}

// leadToRoot reports whether one of some paths, from a top folder, holds the root. The top itself holds every root, and does not count.
func (c *Cluster) leadToRoot(top string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return !isTop(path) && files.Holds(filepath.Join(top, filepath.Clean("/"+path)), c.rootFolder)
	})
}

func isTop(below string) bool { return path.Clean("/"+below) == "/" }

// foldersAboveRoot starts at the top of the checkout or, without git, at the outermost folder that may be the top.
func (c *Cluster) foldersAboveRoot() (folders []string) {
	tops := c.Repository.top.candidates()
	outermost := tops[len(tops)-1]
	for folder := c.rootFolder; folder != outermost && files.Holds(outermost, folder); {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	slices.Reverse(folders)
	return folders
}

// hasRootFrom reports whether the cluster's root comes from a source. The root is read from the work tree,
// which then stands for that source's ref.
func (c *Cluster) hasRootFrom(workTree *Tree, source Source) bool {
	paths := source.Deployed()
	deploysTop := source.IsBootstrap && source.Kind == cache.GitRepository && slices.ContainsFunc(paths, isTop)
	return slices.ContainsFunc(workTree.top.candidates(), func(top string) bool {
		return c.leadToRoot(top, paths) || deploysTop && files.Holds(top, c.rootFolder)
	})
}
