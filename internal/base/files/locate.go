package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
)

// place is where a path leads in a snapshot: to the disk, to an entry of the revision, or to an error.
type place struct {
	realPath string
	onDisk   bool
	entry    entry
	err      error
}

// entry is a file or a folder of a revision, with the repository that has it: the checkout's or a submodule's.
type entry struct {
	gitrepo.Entry
	repository *gitrepo.Repository
}

// locate follows links itself, since one may lead into the checkout or out of it.
func (s *Snapshot) locate(path string) place {
	return s.places.Get(path, func(path string) place {
		realPath, err := follow(s.disk.RealPath("."), path, s.linkAt)
		if err != nil {
			return place{realPath: realPath, err: err}
		}
		return s.at(realPath)
	})
}

// linkAt gives a link's target, or "" for anything else.
func (s *Snapshot) linkAt(realPath string) (string, error) {
	found := s.at(realPath)
	if found.onDisk {
		return s.disk.linkAt(realPath)
	}
	if found.entry.Mode != filemode.Symlink {
		return "", nil
	}
	repository := found.entry.repository
	if size, _ := repository.Size(found.entry.Hash); size > longestLink {
		return "", syscall.ENAMETOOLONG
	}
	target, err := repository.Content(found.entry.Hash)
	return string(target), err
}

// at looks up a clean, absolute path, and follows no link.
func (s *Snapshot) at(realPath string) place {
	folder := s.top.repository.Root
	relative, err := filepath.Rel(folder, realPath)
	if err != nil || !filepath.IsLocal(relative) || anyHolds(s.unversioned, realPath) {
		return place{realPath: realPath, onDisk: true}
	}
	found := place{realPath: realPath, entry: s.top}
	if relative == "." {
		found.entry.Name = filepath.Base(realPath)
		return found
	}
	for name := range strings.SplitSeq(relative, string(filepath.Separator)) {
		found.entry, found.err = s.child(found.entry, name)
		if found.err != nil {
			break
		}
		folder = filepath.Join(folder, name)
		if found.entry.Mode == filemode.Submodule {
			found.entry = s.submoduleAt(folder, found.entry)
		}
	}
	return found
}

func (s *Snapshot) child(folder entry, name string) (entry, error) {
	entries, err := s.entriesOf(folder)
	if err != nil && !errors.Is(err, syscall.ENOTDIR) {
		return entry{}, err
	}
	i, ok := slices.BinarySearchFunc(entries, name, func(candidate gitrepo.Entry, name string) int {
		return strings.Compare(candidate.Name, name)
	})
	if !ok {
		return entry{}, fs.ErrNotExist
	}
	return entry{entries[i], folder.repository}, nil
}

func (s *Snapshot) entriesOf(folder entry) ([]gitrepo.Entry, error) {
	if folder.Mode == filemode.Submodule {
		return nil, nil // git does not have its commit
	}
	if folder.Mode != filemode.Dir {
		return nil, syscall.ENOTDIR
	}
	if known, ok := s.trees.Load(folder.Hash); ok {
		return known.([]gitrepo.Entry), nil
	}
	entries, err := folder.repository.Entries(folder.Hash)
	if err == nil {
		s.trees.Store(folder.Hash, entries)
	}
	return entries, err
}
