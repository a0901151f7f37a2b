package files

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// sparse serves the files that a sparse checkout leaves off the disk, as a revision that is built from the index.
type sparse struct {
	*Revision
	isPartial bool
	// unfetched caches isUnfetched.
	unfetched lazy.Map[string, bool]
}

// sparseOf returns nil for a full checkout, and for a repository that cannot be read.
func sparseOf(d *disk, checkout *gitrepo.WorkTree, view View) *sparse {
	if view == AsOnDisk && !checkout.IsSparse() {
		return nil
	}
	index, _ := checkout.Index()
	if !slices.ContainsFunc(index, func(tracked gitrepo.IndexEntry) bool { return tracked.SkipsWorkTree }) {
		return nil
	}
	repository, err := checkout.Repository()
	if err != nil {
		return nil
	}
	revision := &Revision{disk: d, top: entry{virtualFolder("."), repository}, prefersDisk: isOnDisk}
	for folder, entries := range skippedByFolder(index) {
		slices.SortFunc(entries, func(a, b gitrepo.Entry) int { return strings.Compare(a.Name, b.Name) })
		// Seed the cache of trees, since git has no object with this hash.
		seed := func(plumbing.Hash) ([]gitrepo.Entry, error) { return entries, nil }
		_, _ = revision.trees.Get(virtualFolder(folder).Hash, seed)
	}
	return &sparse{Revision: revision, isPartial: repository.IsPartial()}
}

// isOnDisk reports whether the disk should answer for a path: it has the path, or the path is not a skipped one.
func isOnDisk(inIndex lookup) bool {
	if errors.Is(inIndex.err, fs.ErrNotExist) {
		return true
	}
	_, err := os.Lstat(inIndex.realPath)
	return err == nil
}

// skippedByFolder returns, for each folder above a skipped file, its entries that are or contain skipped files.
func skippedByFolder(index gitrepo.Index) map[string][]gitrepo.Entry {
	folders := map[string][]gitrepo.Entry{".": nil}
	for _, tracked := range index {
		at := strings.TrimSuffix(tracked.Name, "/")
		child := tracked.Entry
		for isNew := tracked.SkipsWorkTree && fs.ValidPath(at); isNew; {
			child.Name = path.Base(at)
			at = path.Dir(at)
			siblings, isKnown := folders[at]
			folders[at] = append(siblings, child)
			child = virtualFolder(at)
			isNew = !isKnown
		}
	}
	return folders
}

// virtualFolder returns the entry of a folder that is built from the index. No real git tree has its hash.
func virtualFolder(path string) gitrepo.Entry {
	return gitrepo.Entry{Mode: filemode.Dir, Hash: plumbing.ComputeHash(plumbing.TreeObject, []byte(path))}
}

// complete adds a folder's skipped entries to its entries on the disk.
func (s *sparse) complete(folder string, entries []fs.DirEntry) []fs.DirEntry {
	skipped, _ := s.entriesOf(s.inTree(folder).entry) // most folders have none
	return withEntries(entries, dirEntries(skipped))
}

func (s *sparse) Read(path string) ([]byte, error) {
	if s.isUnfetched(s.RealPath(path)) {
		return nil, &UnavailableError{Path: path, Cause: OutsideSparseCheckout}
	}
	return s.Revision.Read(path)
}

func (s *sparse) List(path string) ([]fs.DirEntry, error) {
	entries, err := s.Revision.List(path)
	if errors.Is(err, gitrepo.ErrNotFetched) {
		return nil, &UnavailableError{Path: path, Cause: OutsideSparseCheckout}
	}
	return entries, err
}

func (s *sparse) Stat(path string) (fs.FileInfo, error) {
	info, err := s.Revision.Stat(path)
	switch {
	case errors.Is(err, gitrepo.ErrNotFetched): // a link, or something in a folder whose tree is missing
		return Info{Path: path, Presence: Unfetched}, nil
	case err != nil:
		return nil, err
	}
	// A file on the disk gets here too, if it is reached through a skipped link.
	inGit := Info{Path: path, Bytes: info.Size(), Type: info.Mode().Type(), Presence: OnlyInGit}
	if s.isUnfetched(s.RealPath(path)) {
		inGit.Presence = Unfetched
	}
	return inGit, nil
}

// isUnfetched reports whether a partial clone lacks a skipped file. Git may have such a file by chance, because an
// equal file was fetched, and a patch must not be judged without its kustomization. So if a folder lacks one of its
// files, everything below it counts as unfetched.
func (s *sparse) isUnfetched(realPath string) bool {
	return s.isPartial && s.unfetched.Get(realPath, func(realPath string) bool {
		found := s.at(realPath)
		if found.onDisk {
			return false
		}
		lacks := func(e gitrepo.Entry) bool {
			_, err := found.entry.repository.Size(e.Hash)
			return err != nil && e.Mode.IsFile()
		}
		children, err := s.entriesOf(found.entry)
		if found.err != nil || errors.Is(err, gitrepo.ErrNotFetched) {
			return true
		}
		return s.isUnfetched(filepath.Dir(realPath)) || lacks(found.entry.Entry) || slices.ContainsFunc(children, lacks)
	})
}
