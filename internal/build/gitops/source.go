package gitops

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// Source is a git repository or an OCI artifact from which a controller takes files.
type Source struct {
	// Item has its URL and its ref, as slipway pull would fetch it.
	cache.Item
	// IsBootstrap says that Flux's installation makes the source, to deploy the cluster's own folder from it.
	IsBootstrap bool
	// Deployed lists the paths that the cluster deploys from the source. It may be nil, and is seldom called.
	Deployed func() []string
	// Synced lists the paths at which the source has the folders of clusters, if Flux's installation makes it. It may be nil.
	Synced func() []string
}

// Resolve finds the files of a source: in a checkout's work tree, at one of its refs, or in the cache.
func (c *Cluster) Resolve(source Source) *Tree {
	if tree := c.Checkout(source); tree != nil {
		return tree
	}
	return pulledTree(c.Input, source.Item)
}

// Checkout is Resolve without the cache. It is nil if no checkout has the source.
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

// rootsOwnTree finds a source that no URL ties to a checkout, but that the cluster's own folder is deployed from.
func (c *Cluster) rootsOwnTree(source Source) *Tree {
	own := c.Repository
	if source.IsBootstrap && source.Kind == cache.GitRepository {
		return c.treeOf(own, own.Tree, source)
	}
	if (source.IsBootstrap || source.URL == "") && c.deploysRoot(own.Tree, source) {
		return own.Tree
	}
	return c.syncedTree(source)
}

// syncedTree finds the folder that a cluster's own artifact is made from: the outermost one above the root in which
// a sync's path holds the root. It is nil if there is none.
func (c *Cluster) syncedTree(source Source) *Tree {
	if source.Synced == nil {
		return nil
	}
	paths := source.Synced()
	for _, folder := range c.foldersAboveRoot() {
		holdsRoot := func(synced string) bool {
			synced = path.Clean("/" + synced)
			return synced != "/" && files.Holds(filepath.Join(folder, synced), c.rootFolder)
		}
		if slices.ContainsFunc(paths, holdsRoot) {
			return &Tree{input: c.Input, top: &top{path: folder}}
		}
	}
	return nil
}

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

// givenTree finds a source among the URLs that the user has given. Of those that fit, the longest counts.
func (c *Cluster) givenTree(source Source) (found *Tree) {
	longest := 0
	for _, entry := range c.Input.Repositories {
		url, folder := cutFolder(entry)
		name := withoutSpelling(url)
		below, fits := strings.CutPrefix(withoutSpelling(source.URL)+"/", name+"/")
		isArtifact := source.Kind == cache.OCIArtifact
		if !fits || len(name) <= longest || isArtifact != strings.HasPrefix(url, "oci://") || below != "" && !isArtifact {
			continue
		}
		if tree := c.treeInFolder(source, folder, below); tree != nil {
			found, longest = tree, len(name)
		}
	}
	return found
}

// cutFolder splits URL=FOLDER. A password may have an = too.
func cutFolder(entry string) (url, folder string) {
	host := strings.Index(entry, "@") + 1
	rest, folder, _ := strings.Cut(entry[host:], "=")
	return entry[:host] + rest, folder
}

// treeInFolder gives the files of a source that is made from a folder, or from one below that.
// The folder starts at the top of the checkout or else at the working folder. The result is nil if only the one below is absent.
func (c *Cluster) treeInFolder(source Source, folder, below string) *Tree {
	own, from := c.Repository, c.Input.Files
	if folder == "" && below == "" {
		return cmp.Or(c.syncedTree(source), c.treeOf(own, own.Tree, source))
	}
	starts := append(own.top.candidates(), ".")
	if filepath.IsAbs(folder) {
		starts = []string{""}
	}
	i := slices.IndexFunc(starts, func(start string) bool { return files.IsFolder(from, filepath.Join(start, folder)) })
	if i < 0 {
		return &Tree{input: c.Input, item: source.Item, absentFolder: folder}
	}
	real := from.RealPath(filepath.Join(starts[i], folder, path.Clean("/"+below)))
	if !files.IsFolder(from, real) {
		return nil
	}
	return c.treeOf(repositoryAt(c.Input, from.CheckoutOf(real)), &Tree{input: c.Input, top: &top{path: real}}, source)
}

// treeOf gives a folder of a checkout's work tree as it is at the source's ref.
func (c *Cluster) treeOf(r *Repository, workTree *Tree, source Source) *Tree {
	history := r.historyOf(source.URL)
	at := history.find(source.Item)
	if at.isWorkTree || c.deploysRoot(workTree, source) {
		return workTree
	}
	if at.tree.IsZero() {
		return &Tree{input: c.Input, top: workTree.top, lackedRef: at.name}
	}
	folder := c.Input.Mounts.Mount(history.git, at.tree)
	if below, err := filepath.Rel(r.Top(), workTree.Top()); err == nil {
		folder = filepath.Join(folder, below)
	}
	item := source.Item
	item.Version = at.name
	return &Tree{input: c.Input, top: &top{path: folder}, item: item, workTree: workTree, isBranch: at.isBranch}
}

// deploysRoot reports whether the cluster's root comes from a source. The root is read from the work tree, which
// then stands for that source's ref. The top folder holds every root, so only a bootstrap source deploys the root by naming that.
func (c *Cluster) deploysRoot(workTree *Tree, source Source) bool {
	if source.Deployed == nil {
		return false
	}
	tops := workTree.top.candidates()
	return slices.ContainsFunc(source.Deployed(), func(deployed string) bool {
		deployed = path.Clean("/" + deployed)
		holdsRoot := func(top string) bool { return files.Holds(filepath.Join(top, deployed), c.rootFolder) }
		return (deployed != "/" || source.IsBootstrap && source.Kind == cache.GitRepository) && slices.ContainsFunc(tops, holdsRoot)
	})
}
