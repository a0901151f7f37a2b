package files

import (
	"errors"

	"github.com/slipway-krm/slipway/internal/base/visible"
)

// OutsideError refuses a path beyond the boundary, whether or not anything is there.
type OutsideError struct {
	Path string
	// InGit is set if the path leads to git's own files, which no setting makes readable.
	InGit bool
}

func (e *OutsideError) Error() string {
	return "cannot read " + visible.Text(e.Path) + ": it " + e.Reason() + "; " + e.Help()
}

// Reason completes a sentence whose subject is the path.
func (e *OutsideError) Reason() string {
	if e.InGit {
		return "leads into .git"
	}
	return "leads outside the checkout and the given paths"
}

// Help tells the user how to allow the file to be read.
func (e *OutsideError) Help() string {
	if e.InGit {
		return "git's own files are never input"
	}
	return "if it may be read and shown, give its folder with --readable"
}

// Outside returns the error for a path beyond the boundary, and nil for any other path.
func Outside(from Files, path string) *OutsideError {
	_, err := from.Stat(path)
	refusal, _ := errors.AsType[*OutsideError](err)
	return refusal
}

// MayBeFile is like IsFile, but is also true for a path beyond the boundary.
// It is for callers that go on to read the file, and report the refusal then.
func MayBeFile(from Files, path string) bool { return IsFile(from, path) || Outside(from, path) != nil }

// Within reports whether a path leads into a folder and is not beyond the boundary. The folder must be a real path.
func Within(from Files, folder, path string) bool {
	return Contains(folder, from.RealPath(path)) && Outside(from, path) == nil
}
