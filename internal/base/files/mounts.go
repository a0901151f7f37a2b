package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// mountMark stands between a checkout's name and a tree's hash in the name of a mount.
const mountMark = "@tree-"

// Mounts are some files, with trees of git in made-up folders among them. So one build can read several revisions.
type Mounts struct {
	Files
	// disk keeps the one budget of all the trees.
	disk *disk
	// mounts has a *mount for the real path of each made-up folder.
	mounts sync.Map
}

// WithMounts starts without any.
func WithMounts(from Files) *Mounts { return &Mounts{Files: from, disk: Disk(nil).(*disk)} }

// Mount gives the real path of a folder that has a tree. It lies beside the checkout, and its content never changes.
func (m *Mounts) Mount(repository *gitrepo.Repository, tree plumbing.Hash) string {
	folder := repository.Root + mountMark + tree.String()
	revision := &Revision{disk: m.disk, top: entry{gitrepo.Entry{Mode: filemode.Dir, Hash: tree}, repository}}
	m.mounts.LoadOrStore(folder, &mount{Files: m.Files, folder: folder, checkout: repository.Root, revision: revision})
	return folder
}

// Holds reports whether a path lies in a mounted tree.
func (m *Mounts) Holds(path string) bool {
	_, isMounted := m.holding(path).(*mount)
	return isMounted
}

// holding gives the files that answer for a path.
func (m *Mounts) holding(path string) Files {
	if !strings.Contains(path, mountMark) {
		return m.Files
	}
	for folder := absoluteIn(m.Files, path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if found, isMounted := m.mounts.Load(folder); isMounted {
			return found.(*mount)
		}
	}
	return m.Files
}

// Read implements Files.
func (m *Mounts) Read(path string) ([]byte, error) { return m.holding(path).Read(path) }

// List implements Files.
func (m *Mounts) List(path string) ([]fs.DirEntry, error) { return m.holding(path).List(path) }

// Stat implements Files.
func (m *Mounts) Stat(path string) (fs.FileInfo, error) { return m.holding(path).Stat(path) }

// RealPath implements Files.
func (m *Mounts) RealPath(path string) string { return m.holding(path).RealPath(path) }

// IsTracked implements Files.
func (m *Mounts) IsTracked(path string) (bool, error) { return m.holding(path).IsTracked(path) }

// CheckoutOf implements Files.
func (m *Mounts) CheckoutOf(realPath string) string { return m.holding(realPath).CheckoutOf(realPath) }

// CheckWrite implements Files.
func (m *Mounts) CheckWrite(path string) error { return m.holding(path).CheckWrite(path) }

// mount answers for the paths in one made-up folder. It follows no link out of that.
type mount struct {
	Files
	folder string
	// revision knows the same files by their paths in the checkout.
	checkout string
	revision *Revision
	contents lazy.Results[string, []byte]
}

// inCheckout is the revision's path for one of the folder.
func (m *mount) inCheckout(path string) string {
	return m.checkout + strings.TrimPrefix(absoluteIn(m.Files, path), m.folder)
}

// ask puts a question to the revision, and words a failure with the path that was asked for.
func ask[Answer any](m *mount, path string, question func(path string) (Answer, error)) (none Answer, _ error) {
	inCheckout := m.inCheckout(path)
	if !m.revision.Covers(inCheckout) {
		return none, &OutsideError{Path: path}
	}
	answer, err := question(inCheckout)
	if cause := errors.Unwrap(err); cause != nil {
		return none, cannotRead(path, cause)
	}
	return answer, err
}

func (m *mount) Read(path string) ([]byte, error) {
	return ask(m, path, func(path string) ([]byte, error) { return m.contents.Get(path, m.revision.Read) })
}

func (m *mount) List(path string) ([]fs.DirEntry, error) { return ask(m, path, m.revision.List) }

func (m *mount) Stat(path string) (fs.FileInfo, error) { return ask(m, path, m.revision.Stat) }

func (m *mount) RealPath(path string) string {
	inCheckout := m.inCheckout(path)
	if !m.revision.Covers(inCheckout) {
		return absoluteIn(m.Files, path)
	}
	return m.folder + strings.TrimPrefix(m.revision.RealPath(inCheckout), m.checkout)
}

func (m *mount) IsTracked(string) (bool, error) { return true, nil }

func (m *mount) CheckoutOf(string) string { return m.folder }

func (m *mount) CheckWrite(string) error { return errNotWritable }
