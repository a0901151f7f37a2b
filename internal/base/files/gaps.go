package files

import (
	"errors"
	"maps"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
)

// Gap is a way in which a Revision cannot show the files as they really were.
type Gap int

const (
	// MissingSubmodule is a submodule whose commit git does not have. It is treated as an empty folder.
	MissingSubmodule Gap = iota
	// FileNotFetched is a file whose content a partial clone lacks.
	FileNotFetched
	// PathNotFetched is a path that cannot be followed, since a partial clone lacks a folder or a link.
	PathNotFetched
	// OnlyPointer is a Git LFS file whose content is not available. Reading it returns the pointer.
	OnlyPointer
	// Ignored is a file that git ignores. It has no history, so the revision shows its current content.
	Ignored
)

// Gaps lists the real paths that have the gap, among the paths that were asked for so far.
func (r *Revision) Gaps(gap Gap) []string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Sorted(maps.Keys(r.gaps[gap]))
}

func (r *Revision) recordGap(gap Gap, realPath string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.gaps[gap] == nil {
		r.gaps[gap] = PathSet{}
	}
	r.gaps[gap][realPath] = true
}

// failure returns the error for a path, and records a gap if a partial clone is the cause.
func (r *Revision) failure(path string, cause error) error {
	if errors.Is(cause, gitrepo.ErrNotFetched) {
		if r.comparison.isUnfetched(r.RealPath(path)) {
			return &UnavailableError{Path: path, Cause: OutsideSparseCheckout}
		}
		r.recordGap(PathNotFetched, r.RealPath(path))
	}
	return cannotRead(path, cause)
}
