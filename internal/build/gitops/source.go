package gitops

import (
	"path/filepath"

	"github.com/slipway-krm/slipway/internal/build/cache"
)

// Source is a git repository or an OCI artifact from which a controller takes files.
type Source struct {
	// Item has the URL and the ref, as slipway pull would fetch them.
	cache.Item
	// IsBootstrap says that Flux's installation makes the source, to deploy the cluster's own folder from it.
	IsBootstrap bool
	// Deployed lists the paths that the cluster deploys from the source.
	Deployed func() []string
	// Synced lists the sync paths of the FluxInstances that make the source. Each is a cluster's folder.
	// Synced may be nil.
	Synced func() []string
}

// Resolve finds the files of a source: in a checkout's work tree, at one of its refs, or in the cache.
func (c *Cluster) Resolve(source Source) *Tree {
	if tree := c.Checkout(source); tree != nil {
		return tree
	}
	tree := pulledTree(c.Input, source.Item)
	if !tree.IsAvailable() && c.mayBeOwn != nil && c.mayBeOwn(source) {
		return c.Repository.Tree
	}
	return tree
}

// Checkout is like Resolve, but does not look in the cache. It returns nil if no checkout has the source.
func (c *Cluster) Checkout(source Source) *Tree {
	own := c.Repository
	if own.isCloneOf(source) {
		return c.treeOf(own, own.Tree, source)
	}
	if tree := c.givenTree(source); tree != nil {
		return tree
	}
	for _, other := range givenCheckouts(c.Input) {
		if other.isCloneOf(source) {
			return c.treeOf(other, other.Tree, source)
		}
	}
	return c.rootsOwnTree(source)
}

// treeOf returns a folder of a checkout's work tree as it is at the source's ref.
func (c *Cluster) treeOf(r *Repository, workTree *Tree, source Source) *Tree {
	history := r.historyOf(source.URL)
	at := history.find(source.Item)
	if at.isWorkTree || c.hasRootFrom(workTree, source) {
		return workTree
	}
	if at.tree.IsZero() {
		return &Tree{input: c.Input, top: workTree.top, missingRef: at.name}
	}
	folder := c.Input.Mounts.Mount(history.git, at.tree)
	if below, err := filepath.Rel(r.Top(), workTree.Top()); err == nil {
		folder = filepath.Join(folder, below)
	}
	item := source.Item
	item.Version = at.name
	return &Tree{input: c.Input, top: &topFolder{path: folder}, item: item, workTree: workTree, isBranch: at.isBranch}
}
