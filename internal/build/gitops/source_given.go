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
