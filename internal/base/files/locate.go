package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
)

// These are Linux's limits on the links in one path, and on the length of a link.
const mostLinks, longestLink = 40, 4096

// place is where a path leads in a snapshot: to the disk, to an entry of the revision, or to an error.
type place struct {
	realPath string
	onDisk   bool
	entry    gitrepo.Entry
	err      error
}

func (s *snapshot) locate(path string) place {
	if known, ok := s.places.Load(path); ok {
		return known.(place)
	}
	found := s.follow(path)
	s.places.Store(path, found)
	return found
}

// follow takes a path one name at a time, since a link may lead into the checkout or out of it.
// It goes on past a missing folder, because the working folder may be newer than the revision.
func (s *snapshot) follow(path string) place {
	current, names := startOf(s.disk.RealPath("."), path)
	for links := 0; len(names) > 0; {
		next := filepath.Join(current, names[0])
		names = names[1:]
		target, err := s.linkAt(next)
		if err != nil {
			return place{realPath: filepath.Join(next, filepath.Join(names...)), err: err}
		}
		if target == "" {
			current = next
			continue
		}
		links++
		if links > mostLinks {
			return place{realPath: next, err: syscall.ELOOP}
		}
		start, first := startOf(current, target)
		current, names = start, append(first, names...)
	}
	return s.at(current)
}

// startOf gives the folder that a path starts from, and the names that follow.
func startOf(folder, path string) (string, []string) {
	if filepath.IsAbs(path) {
		volume := filepath.VolumeName(path)
		folder, path = volume+string(filepath.Separator), path[len(volume):]
	}
	return folder, strings.Split(filepath.ToSlash(path), "/")
}

// linkAt gives a link's target, or "" for anything else.
func (s *snapshot) linkAt(realPath string) (string, error) {
	found := s.at(realPath)
	if found.onDisk {
		target, _ := os.Readlink(realPath)
		return target, nil
	}
	if found.entry.Mode != filemode.Symlink {
		return "", nil
	}
	if size, _ := s.repository.Size(found.entry.Hash); size > longestLink {
		return "", syscall.ENAMETOOLONG
	}
	target, err := s.repository.Content(found.entry.Hash)
	return string(target), err
}

// at looks up a clean, absolute path, and follows no link.
func (s *snapshot) at(realPath string) place {
	relative, err := filepath.Rel(s.repository.Root, realPath)
	if err != nil || !filepath.IsLocal(relative) {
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
	}
	return found
}

func (s *snapshot) child(folder gitrepo.Entry, name string) (gitrepo.Entry, error) {
	entries, err := s.entriesOf(folder)
	if err != nil && !errors.Is(err, syscall.ENOTDIR) {
		return gitrepo.Entry{}, err
	}
	i, ok := slices.BinarySearchFunc(entries, name, func(entry gitrepo.Entry, name string) int {
		return strings.Compare(entry.Name, name)
	})
	if !ok {
		return gitrepo.Entry{}, fs.ErrNotExist
	}
	return entries[i], nil
}

func (s *snapshot) entriesOf(folder gitrepo.Entry) ([]gitrepo.Entry, error) {
	if folder.Mode == filemode.Submodule {
		return nil, ErrSubmodule
	}
	if folder.Mode != filemode.Dir {
		return nil, syscall.ENOTDIR
	}
	if known, ok := s.trees.Load(folder.Hash); ok {
		return known.([]gitrepo.Entry), nil
	}
	entries, err := s.repository.Entries(folder.Hash)
	if err == nil {
		s.trees.Store(folder.Hash, entries)
	}
	return entries, err
}
