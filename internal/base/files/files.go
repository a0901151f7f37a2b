// Package files is the one way in which Slipway reads: from the disk, or from a
// git revision. The limit on the input's size and the boundary of a run are enforced here.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/visible"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// MaxInput is how many bytes one Files gives out. A file that is read twice counts once.
const MaxInput = 256 << 20

var (
	// ErrTooLarge refuses input over MaxInput.
	ErrTooLarge = errors.New("the input is over the limit of 256 MiB")
	// ErrNotRegular refuses a folder, a device or a pipe where a file is wanted.
	ErrNotRegular = errors.New("it is not a regular file")
)

// Files is a tree of files. Paths are as the user would type them: absolute, or
// relative to the working folder. It is safe for concurrent use.
type Files interface {
	// Read gives a regular file's bytes. It never waits for a pipe.
	Read(path string) ([]byte, error)
	// ReadNamed is Read for a path that the user gave, which may also be a pipe or Stdin.
	ReadNamed(path string) ([]byte, error)
	// List gives a folder's entries, sorted by name.
	List(path string) ([]fs.DirEntry, error)
	// Stat follows links.
	Stat(path string) (fs.FileInfo, error)
	// RealPath is the one name of a file, however it was reached: absolute, and without links.
	RealPath(path string) string
	// IsTracked reports whether git has a file, or any file in a folder. The first call may be slow.
	IsTracked(path string) (bool, error)
	// CheckoutOf is the nearest folder at or above a real path that has a .git, or "".
	CheckoutOf(realPath string) string
	// CheckWrite says why a file may not be changed, or gives nil.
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

// IsStream reports whether a path leads to no file that can be read twice. A pipe is none, nor is a deleted file behind /dev/stdin.
func IsStream(from Files, path string) bool { return !IsFile(from, from.RealPath(path)) }

// IsFolder reports whether the path leads to a folder.
func IsFolder(from Files, path string) bool {
	info, err := from.Stat(path)
	return err == nil && info.IsDir()
}

// cannotRead words a failure with the path, and without the name of the system call.
func cannotRead(path string, cause error) error {
	if failure := (*fs.PathError)(nil); errors.As(cause, &failure) {
		cause = failure.Err
	}
	return fmt.Errorf("cannot read %s: %w", visible.Text(path), cause) // a line break would start another message
}

// budget counts the bytes that have been given out.
type budget struct {
	mutex   sync.Mutex
	spent   int64
	charged map[string]bool
}

// charge counts a file, unless it was counted before. A file that does not fit is refused and costs nothing.
func (b *budget) charge(realPath string, size int64) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.charged[realPath] {
		return nil
	}
	if b.spent+size > MaxInput {
		return ErrTooLarge
	}
	if b.charged == nil {
		b.charged = map[string]bool{}
	}
	b.spent += size
	b.charged[realPath] = true
	return nil
}

func (b *budget) left() int64 {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return MaxInput - b.spent
}
