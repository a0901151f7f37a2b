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

// mountMark separates the checkout's name from the tree's hash in the name of a mount.
const mountMark = "@tree-"

// Mounts adds virtual folders to some files, each showing a git tree. That lets one build read several revisions.
type Mounts struct {
	Files
	// disk has the budget that all the trees share.
	disk *disk
	// mounts maps the real path of each virtual folder to its *mount.
	mounts sync.Map
}

// WithMounts wraps files so that trees can be mounted among them.
func WithMounts(from Files) *Mounts { return &Mounts{Files: from, disk: Disk(nil).(*disk)} }

// Mount shows a tree as a virtual folder beside the checkout, and returns its real path. Its content never changes.
func (m *Mounts) Mount(repository *gitrepo.Repository, tree plumbing.Hash) string {
	folder := repository.Root + mountMark + tree.String()
	revision := &Revision{disk: m.disk, top: entry{gitrepo.Entry{Mode: filemode.Dir, Hash: tree}, repository}}
	m.mounts.LoadOrStore(folder, &mount{Files: m.Files, folder: folder, checkout: repository.Root, revision: revision})
	return folder
}

// Contains reports whether a path lies in a mounted tree.
func (m *Mounts) Contains(path string) bool {
	_, isMounted := m.filesFor(path).(*mount)
	return isMounted
}

// filesFor returns the mount that contains a path, or else the underlying files.
func (m *Mounts) filesFor(path string) Files {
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
func (m *Mounts) Read(path string) ([]byte, error) { return m.filesFor(path).Read(path) }

// List implements Files.
func (m *Mounts) List(path string) ([]fs.DirEntry, error) { return m.filesFor(path).List(path) }

// Stat implements Files.
func (m *Mounts) Stat(path string) (fs.FileInfo, error) { return m.filesFor(path).Stat(path) }

// RealPath implements Files.
func (m *Mounts) RealPath(path string) string { return m.filesFor(path).RealPath(path) }

// IsTracked implements Files.
func (m *Mounts) IsTracked(path string) (bool, error) { return m.filesFor(path).IsTracked(path) }

// CheckoutOf implements Files.
func (m *Mounts) CheckoutOf(realPath string) string { return m.filesFor(realPath).CheckoutOf(realPath) }

// CheckWrite implements Files.
func (m *Mounts) CheckWrite(path string) error { return m.filesFor(path).CheckWrite(path) }

// mount serves the paths in one virtual folder. It follows no link out of the folder.
type mount struct {
	Files
	folder string
	// revision has the same files under their paths in the checkout.
	checkout string
	revision *Revision
	contents lazy.Results[string, []byte]
}

// inCheckout converts a path in the virtual folder to the revision's path.
func (m *mount) inCheckout(path string) string {
	return m.checkout + strings.TrimPrefix(absoluteIn(m.Files, path), m.folder)
}

// ask calls one of the revision's methods, and rewrites its error to name the path in the virtual folder.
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
