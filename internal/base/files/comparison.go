package files

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// comparison makes a revision's files comparable with the current files. They may differ for reasons that are no
// change: git converts some files on checkout, ignores some, and leaves some off the disk.
type comparison struct {
	current Files
	// mayUseCurrent reports whether the revision may show the current content of an ignored file.
	mayUseCurrent func(realPath string) bool
	// workTrees is keyed by top folder, since each submodule has a work tree of its own.
	workTrees lazy.Map[string, *gitrepo.WorkTree]
}

// ComparedWith returns the same revision, prepared for a comparison with the current files.
// A file that git ignores has no history, so the revision shows its current content if mayUseCurrent agrees.
func (r *Revision) ComparedWith(current Files, mayUseCurrent func(realPath string) bool) *Revision {
	c := &comparison{current: current, mayUseCurrent: mayUseCurrent}
	return &Revision{disk: r.disk, top: r.top, unversioned: r.unversioned, prefersDisk: c.usesCurrent, comparison: c}
}

func (c *comparison) workTreeOf(realPath string) *gitrepo.WorkTree {
	return c.workTrees.Get(c.current.CheckoutOf(filepath.Dir(realPath)), func(top string) *gitrepo.WorkTree {
		return gitrepo.WorkTreeAt(top, textsOf(c.current.Read))
	})
}

// statCurrent describes what is currently at a real path of the revision. It returns nil if nothing is, or if the path
// now goes through a link: only the revision's own links have been checked against the boundary.
func (c *comparison) statCurrent(realPath string) fs.FileInfo {
	info, err := c.current.Stat(realPath)
	if err != nil || c.current.RealPath(realPath) != realPath {
		return nil
	}
	return info
}

// usesCurrent reports whether a path that the revision lacks is an ignored one, to be shown as it is now.
func (c *comparison) usesCurrent(inRevision lookup) bool {
	path := inRevision.realPath
	if !errors.Is(inRevision.err, fs.ErrNotExist) || hasGitFolder(path) {
		return false
	}
	info, err := c.current.Stat(path)
	// The path itself may be a link, which the revision then follows as one of its own.
	if err != nil || c.statCurrent(filepath.Dir(path)) == nil {
		return false
	}
	return c.workTreeOf(path).IsIgnored(path, info.IsDir()) && c.mayUseCurrent(path)
}

// ignoredEntry is a folder's entry that a revision has only because git ignores it.
type ignoredEntry struct{ fs.DirEntry }

// IsIgnoredEntry reports whether an entry of a revision's folder is really a current file that git ignores.
func IsIgnoredEntry(entry fs.DirEntry) bool {
	_, isIgnored := entry.(ignoredEntry)
	return isIgnored
}

// ignoredEntriesOf lists the ignored entries that the disk adds to one of the revision's folders.
func (r *Revision) ignoredEntriesOf(folder string) (ignored []fs.DirEntry) {
	if r.comparison == nil || r.comparison.statCurrent(folder) == nil {
		return nil
	}
	entries, _ := r.comparison.current.List(folder) // it may be a file today
	for _, entry := range entries {
		if r.comparison.usesCurrent(r.inTree(filepath.Join(folder, entry.Name()))) {
			ignored = append(ignored, ignoredEntry{entry})
		}
	}
	return ignored
}

// isUnfetched reports whether a sparse checkout cannot read a file now, or could not if the file still existed.
// Such a file is not read in the revision either, so that its objects do not seem deleted.
func (c *comparison) isUnfetched(realPath string) bool {
	if c == nil {
		return false
	}
	info, err := c.current.Stat(realPath)
	if parent := filepath.Dir(realPath); err != nil && parent != realPath {
		return c.isUnfetched(parent)
	}
	return PresenceOf(info) == Unfetched
}

// checkedOut returns what a checkout would make of a blob, as far as that is known without running a filter.
func (r *Revision) checkedOut(path string, file lookup, blob []byte) ([]byte, error) {
	if pointer := gitrepo.ParseLFSPointer(blob); pointer != "" {
		return r.fromLFS(file, pointer, blob)
	}
	c := r.comparison
	if c == nil {
		return blob, nil
	}
	workTree := c.workTreeOf(file.realPath)
	currentInfo := c.statCurrent(file.realPath)
	switch conversion := workTree.ConversionOf(file.realPath); {
	case conversion == gitrepo.Unconverted || PresenceOf(currentInfo) == OnlyInGit:
	case currentInfo != nil && workTree.IsCheckoutOf(file.entry.Hash, file.realPath, currentInfo):
		return c.current.Read(file.realPath)
	case conversion == gitrepo.Smudged:
		return nil, &UnavailableError{Path: path, Cause: BehindFilter}
	}
	return blob, nil
}

// fromLFS returns a pointer's content if the current file or the store of Git LFS has it, and else the pointer.
func (r *Revision) fromLFS(file lookup, pointer gitrepo.LFSPointer, blob []byte) ([]byte, error) {
	if c := r.comparison; c != nil && c.statCurrent(file.realPath) != nil {
		content, _ := c.current.Read(file.realPath) // it may be a folder
		if gitrepo.ParseLFSPointer(content) != "" {
			return blob, nil // two pointers differ exactly when their contents do
		}
		if pointer.Matches(content) {
			return content, nil
		}
	}
	stored, err := r.disk.Read(file.entry.repository.LFSFile(pointer))
	switch {
	case errors.Is(err, ErrTooLarge):
		return nil, ErrTooLarge
	case pointer.Matches(stored):
		return stored, nil
	}
	r.recordGap(OnlyPointer, file.realPath)
	return blob, nil
}
