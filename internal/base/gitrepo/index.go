package gitrepo

import (
	"crypto"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Index lists the files that a checkout tracks, sorted by their paths.
type Index []IndexEntry

// IndexEntry is a tracked file. In a sparse index, an entry whose path ends in a slash is a whole folder.
type IndexEntry struct {
	// Entry.Name is the path from the top folder, with slashes. Entry.Hash is zero in a SHA-256 repository.
	Entry
	// SkipsWorkTree marks an entry that a sparse checkout leaves off the disk.
	SkipsWorkTree bool
	// size and modified are those of the file on the disk when git last wrote or added it.
	size     uint32
	modified time.Time
}

// IndexOf reads the index of a checkout, given its top folder. As in git, a repository without one tracks nothing.
func IndexOf(checkout string) (Index, error) {
	own := gitFolderOf(checkout)
	if !exists(own) {
		return nil, fmt.Errorf("its repository %s is not there", own)
	}
	hash := crypto.SHA1
	if settingsIn(commonFolderOf(own)).Section("extensions").Option("objectFormat") == "sha256" {
		hash = crypto.SHA256
	}
	file, err := readIndexFile(filepath.Join(own, "index"), hash)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	entries := file.entries
	if file.shared != nil {
		shared, err := readIndexFile(filepath.Join(own, "sharedindex."+hex.EncodeToString(file.shared)), hash)
		if err != nil {
			return nil, err
		}
		entries = file.mergedWith(shared.entries)
	}
	slices.SortStableFunc(entries, func(a, b IndexEntry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

func readIndexFile(path string, hash crypto.Hash) (indexFile, error) {
	info, err := os.Stat(path)
	if err != nil {
		return indexFile{}, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxObjectSize {
		return indexFile{}, fmt.Errorf("%s is not a regular file of at most %d MiB", path, maxObjectSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return indexFile{}, err
	}
	file, err := decodeIndex(data, hash)
	if err != nil {
		return indexFile{}, fmt.Errorf("%s %w", path, err)
	}
	return file, nil
}

// Has reports whether a path is a tracked file, or a folder above a tracked file.
func (index Index) Has(path string) bool {
	_, isFile := index.search(path)
	next, _ := index.search(path + "/")
	holdsFiles := next < len(index) && strings.HasPrefix(index[next].Name, path+"/")
	inSparseFolder := next > 0 && index[next-1].isFolderAbove(path)
	return isFile || holdsFiles || inSparseFolder
}

// isFolderAbove reports whether the entry is a folder of a sparse index, and contains path.
func (e IndexEntry) isFolderAbove(path string) bool {
	return strings.HasSuffix(e.Name, "/") && strings.HasPrefix(path, e.Name)
}

func (index Index) search(path string) (int, bool) {
	return slices.BinarySearchFunc(index, path, func(entry IndexEntry, path string) int {
		return strings.Compare(entry.Name, path)
	})
}
