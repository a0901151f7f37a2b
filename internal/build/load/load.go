// Package load lists the files in and below the paths that the user gives, for the builders to claim.
// It walks folders as git does, and reads no manifest itself.
package load

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/git-pkgs/gitignore"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// File is a candidate for reading.
type File struct {
	// Path is as the user would write it, and Real is its files.RealPath.
	Path, Real string
	Size       int64
	// Walked means that the file was found in a folder. A file that the user named is never skipped.
	Walked bool
	// Unwanted marks a file that is not a manifest whatever it holds,
	// such as a Helm template, a test's fixture or a broken link.
	Unwanted bool
	// Outside is set for a link that leads beyond the boundary.
	Outside *files.OutsideError
}

// Input is the files of one run, with the options and the caches that its builders share.
type Input struct {
	Options
	// Context is the context of the one run that the input serves.
	Context context.Context
	Files   files.Files
	// Mounts adds the trees of other git refs to Files.
	Mounts *files.Mounts
	// Listed has all the files, in order.
	Listed []File
	// Unclaimed has the files that no builder has taken yet.
	Unclaimed []File
	// Unrecognized has the files that even the last builder skipped, such as templates.
	Unrecognized []File
	// Unsupported has the files that no builder can read although they may deploy something, such as helmfiles.
	// They count as unchecked.
	Unsupported []File
	// IndexErr says why git's index could not be read. Then the files that .gitignore matches are listed too.
	IndexErr error
	// OffDisk has the paths outside a sparse checkout that a walk skipped:
	// the ones that git has not fetched or, with OnDiskOnly, all of them.
	OffDisk []string

	// size is the total size of the listed files.
	size int64
	// root is the folder that units' names are relative to.
	root string
	// named has the real paths of the files and folders that the user named.
	named map[string]bool
	// absolute means that the first of the user's paths was absolute.
	absolute   bool
	hasFolders bool
	// seen maps each real path to its index in Listed, so that nothing is read twice.
	seen     map[string]int
	excluded *gitignore.Matcher
	// patternRoots has the folders that Exclude is relative to: the working folder, and the named folders.
	patternRoots []string
	omitted      map[string]bool
	passedOver   *atomic.Int64
	// passedOverUnlessRead has the real paths of the files that count as passed over unless a build reads them.
	passedOverUnlessRead []string
	// shared has the results of Once.
	shared *sync.Map
	// pulled has the results of Pulled. They hold for every input that With returns, since none changes the cache.
	pulled *lazy.Map[cache.Item, string]
	// unfiltered is nil unless Filtered made the input.
	unfiltered *Input
}

// CheckSize fails if the files that a builder is about to read would take the input over its size limit.
// sizes maps their real paths to their sizes.
func (in *Input) CheckSize(sizes map[string]int64) error {
	total := in.size
	for real, size := range sizes {
		if !in.IsListed(real) {
			total += size
		}
	}
	if total > files.MaxInput {
		return files.ErrTooLarge
	}
	return nil
}

// IsListed reports whether the file at a real path is part of the input.
func (in *Input) IsListed(real string) bool {
	_, listed := in.seen[real]
	return listed
}

// IsNamed reports whether the user named the file or folder at a real path, as opposed to a walk finding it.
func (in *Input) IsNamed(real string) bool { return in.named[real] }

// CheckComplete returns an error if a walk has skipped something outside a sparse checkout.
func (in *Input) CheckComplete() error {
	if len(in.OffDisk) == 0 {
		return nil
	}
	return &files.UnavailableError{Path: in.OffDisk[0], Cause: files.OutsideSparseCheckout}
}

// HasFolders reports whether any file was found in a folder.
func (in *Input) HasFolders() bool { return in.hasFolders }

// With returns the input with changes to the files that builders read.
func (in *Input) With(changes map[string]files.Change) *Input {
	if len(changes) == 0 {
		return in
	}
	other := *in
	other.Files = files.With(in.Files, changes)
	other.shared = &sync.Map{} // the same path may now have other content
	return &other
}

// Ancestors lists the real paths of a walked folder and its parents, up to the folder that the user named.
func (in *Input) Ancestors(folder string) []string {
	folder = in.Files.RealPath(folder)
	folders := []string{folder}
	for !in.named[folder] && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}

// MarkUnwanted sets Unwanted on the matching files. It must be called before any file is claimed.
func (in *Input) MarkUnwanted(isUnwanted func(File) bool) {
	for i, f := range in.Listed {
		in.Listed[i].Unwanted = f.Unwanted || isUnwanted(f)
	}
	in.Unclaimed = slices.Clone(in.Listed)
}

// Claim takes the files for which mine is true out of Unclaimed.
func (in *Input) Claim(mine func(File) bool) { in.Unclaimed = slices.DeleteFunc(in.Unclaimed, mine) }

// PassOver counts a file that turned out to hold no manifests, for the report's summary. It is safe for concurrent use.
func (in *Input) PassOver() { in.passedOver.Add(1) }

// PassOverUnlessRead is like PassOver, for a file that a build may yet read.
// It is meant for a builder's Claim, and is not safe for concurrent use.
func (in *Input) PassOverUnlessRead(real string) {
	in.passedOverUnlessRead = append(in.passedOverUnlessRead, real)
}

// PassedOver returns the number of files that were passed over, given the real paths that builds have read.
func (in *Input) PassedOver(isRead map[string]bool) int {
	unread := slices.DeleteFunc(slices.Clone(in.passedOverUnlessRead), func(real string) bool { return isRead[real] })
	return int(in.passedOver.Load()) + len(unread)
}

// Order returns the rank in the input of the file at a real path. Files that only a builder leads to come last.
func (in *Input) Order(real string) int {
	if i, ok := in.seen[real]; ok {
		return i + 1
	}
	return len(in.seen) + 1
}

// Excludes reports whether the user's patterns cover a file that only a builder led to.
func (in *Input) Excludes(path string) bool {
	if len(in.Exclude) == 0 || path == in.PathOf(files.Stdin) {
		return false
	}
	real := in.Files.RealPath(path)
	isExcludedFrom := func(start string) bool { return in.excludesBelow(relative(start, real), false) }
	return !in.IsListed(real) && slices.ContainsFunc(in.patternRoots, isExcludedFrom)
}

func (in *Input) excludesBelow(path string, isFolder bool) bool {
	return filepath.IsLocal(path) && in.excluded.MatchPath(path, isFolder)
}
