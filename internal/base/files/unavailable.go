package files

import (
	"bytes"
	"io/fs"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/visible"
)

// Cause says why the content of a file in git is not available.
type Cause struct {
	// Reason completes a sentence whose subject is the file.
	Reason string
	Help   string
}

// The causes.
var (
	OutsideSparseCheckout = &Cause{
		Reason: "is outside the sparse checkout, and git has not fetched it",
		Help:   "run git sparse-checkout add FOLDER, or git sparse-checkout disable",
	}
	InPartialClone = &Cause{
		Reason: "has changed, and this partial clone has not fetched what it was",
		Help:   "run git diff --stat REVISION, which fetches what has changed, or clone without --filter",
	}
	InLFS = &Cause{
		Reason: "is only a pointer of Git LFS",
		Help:   "run git lfs pull, and for a base revision git lfs fetch origin REVISION",
	}
	Encrypted = &Cause{
		Reason: "is encrypted by git-crypt",
		Help:   "run git-crypt unlock",
	}
	BehindFilter = &Cause{
		Reason: "has changed, and only a filter of git, such as git-crypt, can read what it was",
		Help: "check the revision out with git worktree add FOLDER REVISION, and give --previous FOLDER; " +
			"if the file was only touched, run git status",
	}
)

// UnavailableError is for a file that exists, but whose content is not available. That is no fault of the input.
type UnavailableError struct {
	Path  string
	Cause *Cause
}

func (e *UnavailableError) Error() string {
	return "cannot read " + visible.Text(e.Path) + ": it " + e.Cause.Reason + "; " + e.Cause.Help
}

// CheckContent returns an error if data is what git stores in place of a file's content: an LFS pointer or
// git-crypt's ciphertext. Call it before parsing a file. A chart or a generator that only copies the file can
// still be built.
func CheckContent(path string, data []byte) error {
	switch {
	case gitrepo.ParseLFSPointer(data) != "":
		return &UnavailableError{Path: path, Cause: InLFS}
	case bytes.HasPrefix(data, []byte("\x00GITCRYPT\x00")):
		return &UnavailableError{Path: path, Cause: Encrypted}
	}
	return nil
}

// Presence says where a file of a sparse checkout is.
type Presence int

const (
	// Present is any file that a sparse checkout does not leave out.
	Present Presence = iota
	// OnlyInGit is a file that is read from git, and cannot be written.
	OnlyInGit
	// Unfetched is a file that a partial clone lacks, so that it cannot be read, or a folder of such files.
	Unfetched
)

// PresenceOf returns the presence of a file, given the result of Stat.
func PresenceOf(info fs.FileInfo) Presence {
	virtual, _ := info.(Info)
	return virtual.Presence
}
