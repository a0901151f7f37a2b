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

// givenTree looks a source up among the URLs of --repository. The longest URL that matches wins.
func (c *Cluster) givenTree(source Source) (found *Tree) {
	longest := 0
	for _, entry := range c.Input.Repositories {
		url, folder := cutFolder(entry)
		name := normalizeURL(url)
		below, matches := strings.CutPrefix(normalizeURL(source.URL)+"/", name+"/")
		isArtifact := source.Kind == cache.OCIArtifact
		isSameKind := isArtifact == strings.HasPrefix(url, "oci://")
		// The URL of an artifact may go on with the name of a subfolder. That of a git repository may not.
		if !matches || !isSameKind || below != "" && !isArtifact || len(name) <= longest {
			continue
		}
		if tree := c.treeInFolder(source, folder, below); tree != nil {
			found = tree
			longest = len(name)
		}
	}
	return found
}

// cutFolder splits URL=FOLDER. It skips the URL's password, which may contain an = too.
func cutFolder(entry string) (url, folder string) {
	host := strings.Index(entry, "@") + 1
	rest, folder, _ := strings.Cut(entry[host:], "=")
	return entry[:host] + rest, folder
}

// treeInFolder returns the files of a source that is made from a folder, or from its subfolder below. A relative folder
// is looked for in the top folder of the checkout, and then in the working folder.
// The result is nil if the folder exists and the subfolder does not.
func (c *Cluster) treeInFolder(source Source, folder, below string) *Tree {
	own := c.Repository
	from := c.Input.Files
	if folder == "" && below == "" {
		return cmp.Or(c.syncedTree(source), c.treeOf(own, own.Tree, source))
	}
	starts := append(own.top.candidates(), ".")
	if filepath.IsAbs(folder) {
		starts = []string{""}
	}
	i := slices.IndexFunc(starts, func(start string) bool {
		return files.IsFolder(from, filepath.Join(start, folder))
	})
	if i < 0 {
		return &Tree{input: c.Input, item: source.Item, missingFolder: folder}
	}
	real := from.RealPath(filepath.Join(starts[i], folder, path.Clean("/"+below)))
	if !files.IsFolder(from, real) {
		return nil
	}
	workTree := &Tree{input: c.Input, top: &topFolder{path: real}}
	return c.treeOf(repositoryAt(c.Input, from.CheckoutOf(real)), workTree, source)
}
