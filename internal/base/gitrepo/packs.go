package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5"
)

// allPacks presents the packs that `git maintenance` names loose-* as pack-*, the only name that go-git knows.
type allPacks struct{ billy.Filesystem }

func (a allPacks) ReadDir(folder string) ([]fs.FileInfo, error) {
	entries, err := a.Filesystem.ReadDir(folder)
	if folder != filepath.Join("objects", "pack") {
		return entries, err
	}
	for i, entry := range entries {
		entries[i] = renamed{entry, strings.Replace(entry.Name(), "loose-", "pack-", 1)}
	}
	return entries, err
}

// Open finds a pack under either name. It never blocks on a pipe.
func (a allPacks) Open(path string) (billy.File, error) {
	if info, err := a.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil, fmt.Errorf("git's %s is not a regular file", path)
	}
	file, err := a.Filesystem.Open(path)
	hash, isPack := strings.CutPrefix(path, filepath.Join("objects", "pack", "pack-"))
	if isPack && errors.Is(err, fs.ErrNotExist) {
		return a.Filesystem.Open(filepath.Join("objects", "pack", "loose-"+hash))
	}
	return file, err
}

type renamed struct {
	fs.FileInfo
	name string
}

func (r renamed) Name() string { return r.name }
