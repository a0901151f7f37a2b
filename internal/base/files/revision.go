package files

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Git stores equal folders once, so a small revision can hold billions of files.
const mostEntries, deepestFolder = 1_000_000, 500

var errTooMany = fmt.Errorf("it is over the limit of %d files and folders, or of %d levels", mostEntries, deepestFolder)

// lfsPointer starts what Git LFS commits in place of a file.
const lfsPointer = "version https://git-lfs.github.com/spec/v1\n"

// Revision gives the files as they were at a revision of the git checkout that
// holds near, which need not exist. A path outside the checkout is read from the disk,
// and so is one in the unversioned folders.
func Revision(revision, near string, unversioned ...string) (*Snapshot, error) {
	outside := Disk(nil).(*disk)
	repository, err := gitrepo.Find(outside.RealPath(near))
	if err != nil {
		return nil, fmt.Errorf("cannot read revision %q: %s is %w", revision, near, err)
	}
	tree, err := repository.TreeAt(revision)
	if err != nil {
		return nil, err
	}
	past := &Snapshot{disk: outside, top: entry{gitrepo.Entry{Mode: filemode.Dir, Hash: tree}, repository}}
	for _, folder := range unversioned {
		past.unversioned = append(past.unversioned, outside.RealPath(folder))
	}
	if _, err := past.entriesOf(past.top); err != nil {
		return nil, fmt.Errorf("cannot read revision %q: %w", revision, err)
	}
	return past, nil
}

// Snapshot is the disk, with a revision in the place of the checkout.
type Snapshot struct {
	// disk also keeps the one budget for both.
	disk        *disk
	top         entry
	unversioned []string
	// trees and counts remember each tree's entries and countBelow by its hash.
	trees, counts sync.Map
	places        lazy.Map[string, place]
	submodules    lazy.Map[string, entry]

	// mutex guards missing, which has the folders of submodules.
	mutex   sync.Mutex
	missing []string
}

func (s *Snapshot) Read(path string) ([]byte, error) {
	found := s.locate(path)
	if found.onDisk {
		return s.disk.Read(found.realPath)
	}
	data, err := s.content(found)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	return data, nil
}

func (s *Snapshot) content(file place) ([]byte, error) {
	if file.err != nil {
		return nil, file.err
	}
	if file.entry.isFolder() {
		return nil, ErrNotRegular
	}
	size, err := file.entry.repository.Size(file.entry.Hash)
	if err != nil {
		return nil, err
	}
	if err := s.disk.charge(file.realPath, size); err != nil {
		return nil, err
	}
	data, err := file.entry.repository.Content(file.entry.Hash)
	if bytes.HasPrefix(data, []byte(lfsPointer)) {
		return nil, errors.New("its content is kept in Git LFS, and not in the revision")
	}
	return data, err
}

// ReadNamed refuses a stream, which has no past.
func (s *Snapshot) ReadNamed(path string) ([]byte, error) {
	if path == Stdin {
		return nil, errors.New("stdin has no git revision; name a file or a folder")
	}
	return s.Read(path)
}

func (s *Snapshot) List(path string) ([]fs.DirEntry, error) {
	found := s.locate(path)
	if found.onDisk {
		return s.disk.List(found.realPath)
	}
	if found.err != nil {
		return nil, cannotRead(path, found.err)
	}
	entries, err := s.entriesOf(found.entry)
	if err == nil && s.countBelow(found.entry, 0) > mostEntries {
		err = errTooMany
	}
	if err != nil {
		return nil, cannotRead(path, err)
	}
	listed := make([]fs.DirEntry, len(entries))
	for i, child := range entries {
		listed[i] = fs.FileInfoToDirEntry(entryInfo{entry{child, found.entry.repository}})
	}
	return listed, nil
}

// countBelow counts the files and folders at any depth, up to just over the limit. Too deep a folder counts as that many.
func (s *Snapshot) countBelow(folder entry, depth int) int {
	if known, ok := s.counts.Load(folder.Hash); ok {
		return known.(int)
	}
	if depth > deepestFolder {
		return mostEntries + 1
	}
	entries, _ := s.entriesOf(folder) // whoever lists that folder hears of the error
	count := len(entries)
	for _, child := range entries {
		if child.Mode == filemode.Dir && count <= mostEntries {
			count += s.countBelow(entry{child, folder.repository}, depth+1)
		}
	}
	s.counts.Store(folder.Hash, count)
	return count
}

func (s *Snapshot) Stat(path string) (fs.FileInfo, error) {
	found := s.locate(path)
	if found.onDisk {
		return s.disk.Stat(found.realPath)
	}
	if found.err != nil {
		return nil, cannotRead(path, found.err)
	}
	return entryInfo{found.entry}, nil
}

func (s *Snapshot) RealPath(path string) string { return s.locate(path).realPath }

// Covers reports whether a path is looked up in the revision, and not on the disk.
func (s *Snapshot) Covers(path string) bool { return !s.locate(path).onDisk }

// CheckoutOf goes by the disk, since a revision has no .git.
func (s *Snapshot) CheckoutOf(realPath string) string { return s.disk.CheckoutOf(realPath) }

// CheckWrite refuses every file.
func (s *Snapshot) CheckWrite(string) error { return errNotWritable }

func (e entry) isFolder() bool { return e.Mode == filemode.Dir || e.Mode == filemode.Submodule }

// entryInfo is the fs.FileInfo of something in a revision.
type entryInfo struct{ entry entry }

func (i entryInfo) Name() string       { return i.entry.Name }
func (i entryInfo) IsDir() bool        { return i.entry.isFolder() }
func (i entryInfo) ModTime() time.Time { return time.Time{} }
func (i entryInfo) Sys() any           { return nil }

func (i entryInfo) Mode() fs.FileMode {
	mode, _ := i.entry.Mode.ToOSFileMode() // Git takes any other mode for a regular file too.
	return mode
}

// Size is 0 for a file that a partial clone lacks. Such a file still exists, and Read says what is wrong.
func (i entryInfo) Size() int64 {
	size, _ := i.entry.repository.Size(i.entry.Hash)
	return size
}
