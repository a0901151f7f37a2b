// Package load lists the files that some paths hold, for the builders to claim.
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
	// Path is as the user would type it, and Real is its files.RealPath.
	Path, Real string
	Size       int64
	// Walked is false for a file that was named, which is never passed over.
	Walked bool
	// Unwanted is for a file that is no manifest whatever it holds, such as a Helm template, a test's fixture or a link that leads nowhere.
	Unwanted bool
	// Outside is set for a link that leads beyond the boundary.
	Outside *files.OutsideError
}

// Input is what some paths hold.
type Input struct {
	Options
	// Context is that of the one run that the input serves.
	Context context.Context
	Files   files.Files
	// Mounts adds the trees of other git refs to Files.
	Mounts *files.Mounts
	// Listed has all the files in order, and Unclaimed those that no builder has taken yet.
	Listed, Unclaimed []File
	// Unrecognized has those that the last builder passed over too, such as templates.
	Unrecognized []File
	// Unsupported has those that no builder can read, although they may deploy something, such as helmfiles. They count as unchecked.
	Unsupported []File
	// IndexErr says why git's index could not be read, so that the files which .gitignore matches are listed too.
	IndexErr error
	// OffDisk has the paths outside a sparse checkout that a walk passed over: those that git lacks, or all with OnDiskOnly.
	OffDisk []string

	// size is that of the listed files together.
	size int64
	// root is the folder that units' names start from.
	root string
	// named has the real paths of the files and folders that were named, and absolute says that the first path was.
	named                map[string]bool
	absolute, hasFolders bool
	// seen has the place of each real path in the input, so that nothing is read twice.
	seen     map[string]int
	excluded *gitignore.Matcher
	// starts has the folders where those patterns start: the working folder, and the named ones.
	starts     []string
	omitted    map[string]bool
	passedOver *atomic.Int64
	// spare has the real paths of the files that are passed over unless a build takes them.
	spare []string
	// shared has the results of Once.
	shared *sync.Map
	// pulled has those of Pulled. They hold for every input that With gives, since none changes the cache.
	pulled *lazy.Map[cache.Item, string]
	// unfiltered is nil unless Filtered made the input.
	unfiltered *Input
}

// CheckSize refuses files that a builder is about to read, if they and the listed ones are over the limit. It takes their real paths and sizes.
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

// IsListed reports whether the file with a real path is among the input's.
func (in *Input) IsListed(real string) bool {
	_, listed := in.seen[real]
	return listed
}

// IsNamed reports whether the file or folder with a real path was named, and not only found in a folder.
func (in *Input) IsNamed(real string) bool { return in.named[real] }

// CheckWhole gives an error if a walk has passed over something outside a sparse checkout.
func (in *Input) CheckWhole() error {
	if len(in.OffDisk) == 0 {
		return nil
	}
	return &files.UnavailableError{Path: in.OffDisk[0], Cause: files.OutsideSparseCheckout}
}

// HasFolders reports whether any file was found in a folder.
func (in *Input) HasFolders() bool { return in.hasFolders }

// With is the same input, with some changes to the files that builders read.
func (in *Input) With(changes map[string]files.Change) *Input {
	if len(changes) == 0 {
		return in
	}
	other := *in
	other.Files = files.With(in.Files, changes)
	other.shared = &sync.Map{} // one path may lead to another file there
	return &other
}

// WayUp lists the real paths from a folder that a walk has entered up to the one that was named.
func (in *Input) WayUp(folder string) []string {
	folder = in.Files.RealPath(folder)
	folders := []string{folder}
	for !in.named[folder] && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}

// MarkUnwanted must be called before any file is claimed.
func (in *Input) MarkUnwanted(isUnwanted func(File) bool) {
	for i, f := range in.Listed {
		in.Listed[i].Unwanted = f.Unwanted || isUnwanted(f)
	}
	in.Unclaimed = slices.Clone(in.Listed)
}

// Claim takes the files for which mine is true out of Unclaimed.
func (in *Input) Claim(mine func(File) bool) { in.Unclaimed = slices.DeleteFunc(in.Unclaimed, mine) }

// PassOver counts a file that turned out to hold no manifests. It is safe for concurrent use.
func (in *Input) PassOver() { in.passedOver.Add(1) }

// PassOverUnlessRead is PassOver for a file that a build may yet take. It is for a Claim, and not safe for concurrent use.
func (in *Input) PassOverUnlessRead(real string) { in.spare = append(in.spare, real) }

// PassedOver is that count, given the real paths that were read.
func (in *Input) PassedOver(isRead map[string]bool) int {
	unread := slices.DeleteFunc(slices.Clone(in.spare), func(real string) bool { return isRead[real] })
	return int(in.passedOver.Load()) + len(unread)
}

// Order is the place in the input of the file with a real path. What only a builder leads to comes last.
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
	return !in.IsListed(real) && slices.ContainsFunc(in.starts, isExcludedFrom)
}

func (in *Input) excludesBelow(path string, isFolder bool) bool {
	return filepath.IsLocal(path) && in.excluded.MatchPath(path, isFolder)
}
