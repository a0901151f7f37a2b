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

// lookup says where a path leads in a Revision: to the disk, to an entry of the revision, or to an error.
type lookup struct {
	realPath string
	onDisk   bool
	entry    entry
	err      error
	// prefersDisk is set if the disk is used although the path is in the checkout.
	prefersDisk bool
}

// entry is a file or a folder of a revision, with the repository that stores it: the checkout's or a submodule's.
type entry struct {
	gitrepo.Entry
	repository *gitrepo.Repository
}

// locate finds where a path leads. It follows links itself, since a link may lead into the checkout or out of it.
func (r *Revision) locate(path string) lookup {
	return r.lookups.Get(path, func(path string) lookup {
		realPath, err := follow(r.disk.RealPath("."), path, func(realPath string) (string, error) {
			return r.linkTargets.Get(realPath, r.linkAt) // paths share their upper folders
		})
		if err != nil {
			return lookup{realPath: realPath, err: err}
		}
		return r.at(realPath)
	})
}

// linkAt returns a link's target, or "" if the path is no link.
func (r *Revision) linkAt(realPath string) (string, error) {
	found := r.at(realPath)
	if found.onDisk {
		return r.disk.linkAt(realPath)
	}
	if found.entry.Mode != filemode.Symlink {
		return "", nil
	}
	repository := found.entry.repository
	if size, _ := repository.Size(found.entry.Hash); size > maxLinkLength {
		return "", syscall.ENAMETOOLONG
	}
	target, err := repository.Content(found.entry.Hash)
	return string(target), err
}

// at looks up a clean, absolute path, and follows no link.
func (r *Revision) at(realPath string) lookup {
	found := r.inTree(realPath)
	if !found.onDisk && r.prefersDisk != nil && r.prefersDisk(found) {
		return lookup{realPath: realPath, onDisk: true, prefersDisk: true}
	}
	return found
}

// inTree is like at, but never prefers the disk for a path in the checkout.
func (r *Revision) inTree(realPath string) lookup {
	folder := r.top.repository.Root
	relative, err := filepath.Rel(folder, realPath)
	if err != nil || !filepath.IsLocal(relative) || anyContains(r.unversioned, realPath) {
		return lookup{realPath: realPath, onDisk: true}
	}
	found := lookup{realPath: realPath, entry: r.top}
	if relative == "." {
		found.entry.Name = filepath.Base(realPath)
		return found
	}
	for name := range strings.SplitSeq(relative, string(filepath.Separator)) {
		found.entry, found.err = r.child(found.entry, name)
		if found.err != nil {
			break
		}
		folder = filepath.Join(folder, name)
		if found.entry.Mode == filemode.Submodule {
			found.entry = r.submoduleAt(folder, found.entry)
		}
	}
	return found
}

func (r *Revision) child(folder entry, name string) (entry, error) {
	entries, err := r.entriesOf(folder)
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

func (r *Revision) entriesOf(folder entry) ([]gitrepo.Entry, error) {
	if folder.Mode == filemode.Submodule {
		return nil, nil // git does not have its commit
	}
	if folder.Mode != filemode.Dir {
		return nil, syscall.ENOTDIR
	}
	return r.trees.Get(folder.Hash, folder.repository.Entries)
}

// submoduleAt returns a submodule's top folder at the commit that the revision records.
// If git does not have that commit, it returns the recorded entry, which reads as an empty folder.
func (r *Revision) submoduleAt(folder string, recorded entry) entry {
	return r.submodules.Get(folder, func(folder string) entry {
		repository, tree, err := recorded.repository.Submodule(folder, recorded.Hash)
		if err == nil {
			return entry{gitrepo.Entry{Name: recorded.Name, Mode: filemode.Dir, Hash: tree}, repository}
		}
		// A submodule that is not checked out is empty on both sides, which is no gap.
		if present, err := r.currentFiles().List(folder); err != nil || len(present) > 0 {
			r.recordGap(MissingSubmodule, folder)
		}
		return recorded
	})
}
