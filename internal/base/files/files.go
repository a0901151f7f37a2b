// Package files is how all of Slipway reads files: from the disk, from a git revision, or through
// layers over those. It enforces the limit on the input's size, and the boundary of a run.
package files

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/slipway-krm/slipway/internal/base/visible"
)

// Stdin is the path that means standard input.
const Stdin = "-"

// MaxInput is how many bytes one Files returns in total. A file that is read twice counts once.
const MaxInput = 256 << 20

var (
	// ErrTooLarge is the error for input over MaxInput.
	ErrTooLarge = errors.New("the input is over the limit of 256 MiB")
	// ErrNotRegular is the error for reading a folder, a device or a pipe as a file.
	ErrNotRegular = errors.New("it is not a regular file")
)

// Files is a tree of files. Paths are as the user would type them: absolute, or
// relative to the working folder. It is safe for concurrent use.
type Files interface {
	// Read returns a regular file's bytes. It never blocks on a pipe.
	Read(path string) ([]byte, error)
	// ReadNamed is like Read, for a path that the user gave, which may also be a pipe or Stdin.
	ReadNamed(path string) ([]byte, error)
	// List returns a folder's entries, sorted by name.
	List(path string) ([]fs.DirEntry, error)
	// Stat describes a file or a folder. It follows links.
	Stat(path string) (fs.FileInfo, error)
	// RealPath returns the canonical name of a file, however it was reached: absolute, and without links.
	RealPath(path string) string
	// IsTracked reports whether git tracks a file, or any file in a folder. The first call may be slow.
	IsTracked(path string) (bool, error)
	// CheckoutOf returns the nearest folder at or above a real path that has a .git, or "".
	CheckoutOf(realPath string) string
	// CheckWrite returns an error if the file may not be changed.
	CheckWrite(path string) error
}

// Exists reports whether the path leads to anything.
func Exists(from Files, path string) bool {
	_, err := from.Stat(path)
	return err == nil
}

// IsFile reports whether the path leads to a regular file.
func IsFile(from Files, path string) bool {
	info, err := from.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsStream reports whether a path leads to anything but a file that can be read twice.
// Examples are a pipe, and a deleted file behind /dev/stdin.
func IsStream(from Files, path string) bool { return !IsFile(from, from.RealPath(path)) }

// IsFolder reports whether the path leads to a folder.
func IsFolder(from Files, path string) bool {
	info, err := from.Stat(path)
	return err == nil && info.IsDir()
}

// cannotRead returns an error that names the path, and not the system call that failed.
func cannotRead(path string, cause error) error {
	if failure, isPathError := errors.AsType[*fs.PathError](cause); isPathError {
		cause = failure.Err
	}
	return fmt.Errorf("cannot read %s: %w", visible.Text(path), cause) // a line break would start another message
}
