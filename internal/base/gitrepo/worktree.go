package gitrepo

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/git-pkgs/gitignore"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// WorkTree knows how the files of a checkout differ from those that git stores. It is safe for concurrent use.
// Its methods expect real paths within the checkout.
type WorkTree struct {
	root     string
	settings settings
	read     func(realPath string) []byte
	// Index reads the index on first use.
	Index func() (Index, error)
	// Repository opens the repository on first use.
	Repository func() (*Repository, error)

	// globalRules come from the user's global attributes file, and infoRules from .git/info/attributes.
	globalRules, infoRules func() []attributeRule
	// rules caches rulesFor, and ignored caches ignoredIn.
	rules   lazy.Map[string, []attributeRule]
	ignored lazy.Map[string, *gitignore.Matcher]
}

// WorkTreeAt returns the work tree whose top folder is root.
// read must return the text of a .gitattributes or .gitignore file, or nil if there is none.
func WorkTreeAt(root string, read func(realPath string) []byte) *WorkTree {
	w := &WorkTree{root: root, settings: settingsFor(root), read: read}
	w.Index = sync.OnceValues(func() (Index, error) { return IndexOf(root) })
	w.Repository = sync.OnceValues(func() (*Repository, error) { return openGitFolder(root, gitFolderOf(root)) })
	w.globalRules = sync.OnceValue(func() []attributeRule {
		return parseAttributes(w.settings.globalPatterns("attributesFile", "attributes"), "")
	})
	w.infoRules = sync.OnceValue(func() []attributeRule { return parseAttributes(w.info("attributes"), "") })
	return w
}

// info reads a file of .git/info, where patterns that are not committed are kept.
func (w *WorkTree) info(name string) string {
	return textOf(filepath.Join(commonFolderOf(gitFolderOf(w.root)), "info", name))
}

// pathOf returns a file's path as git writes it.
func (w *WorkTree) pathOf(realPath string) string {
	relative, _ := filepath.Rel(w.root, realPath) // both are absolute
	return filepath.ToSlash(relative)
}

// entryOf returns a file's index entry. It is zero if the file is not tracked, or the index cannot be read.
func (w *WorkTree) entryOf(realPath string) IndexEntry {
	index, _ := w.Index()
	if i, isTracked := index.search(w.pathOf(realPath)); isTracked {
		return index[i]
	}
	return IndexEntry{}
}

// IsSparse reports whether git may have left tracked files off the disk.
func (w *WorkTree) IsSparse() bool { return isTrue(w.settings.get("core", "", "sparseCheckout")) }

// IsIgnored reports whether a path is untracked and matches an ignore pattern. It is false if the index is unreadable.
func (w *WorkTree) IsIgnored(realPath string, isFolder bool) bool {
	file := w.pathOf(realPath)
	if index, err := w.Index(); err != nil || index.Has(file) {
		return false
	}
	return w.ignored.Get(path.Dir(file), w.ignoredIn).MatchPath(file, isFolder)
}

// ignoredIn returns the patterns that apply in a folder:
// the user's own, and those of the .gitignore files from the top down to the folder.
func (w *WorkTree) ignoredIn(folder string) *gitignore.Matcher {
	folders := []string{folder}
	for folder != "." {
		folder = path.Dir(folder)
		folders = append(folders, folder)
	}
	ignored := &gitignore.Matcher{}
	ignored.AddPatterns([]byte(w.settings.globalPatterns("excludesFile", "ignore")+"\n"+w.info("exclude")), "")
	for _, folder := range slices.Backward(folders) {
		ignored.AddPatterns(w.read(filepath.Join(w.root, folder, ".gitignore")), patternStart(folder))
	}
	return ignored
}

// IsCheckoutOf reports whether a file on the disk is an unchanged checkout of a blob.
// Like git, it judges by the size and the modification time.
func (w *WorkTree) IsCheckoutOf(blob plumbing.Hash, realPath string, info fs.FileInfo) bool {
	entry := w.entryOf(realPath)
	modified := info.ModTime()
	if entry.modified.Nanosecond() == 0 { // git may be built to record whole seconds
		modified = modified.Truncate(time.Second)
	}
	return entry.Hash == blob && int64(entry.size) == info.Size() && entry.modified.Equal(modified)
}

// Conversion says what a checkout does to a file, besides changing its line ends.
type Conversion int

const (
	// Unconverted is the usual case.
	Unconverted Conversion = iota
	// Rewritten is for ident, working-tree-encoding and a filter that only cleans. The blob is still the file's text.
	Rewritten
	// Smudged is for a filter, such as git-crypt, that makes the file from a blob which only the filter can read.
	Smudged
)

// ConversionOf finds a file's conversion from its attributes. A filter counts only if the configuration defines it.
func (w *WorkTree) ConversionOf(realPath string) Conversion {
	found := w.attributesOf(w.pathOf(realPath))
	has := func(key string) bool {
		return found["filter"] != "" && w.settings.get("filter", found["filter"], key) != ""
	}
	switch {
	case found["filter"] == "lfs": // LFS leaves any blob but a pointer as it is
	case has("smudge") || has("process"):
		return Smudged
	case has("clean") || found["ident"] == set || found["working-tree-encoding"] != "":
		return Rewritten
	}
	return Unconverted
}
