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
)

// Index has the sorted paths of the files that a checkout tracks. They start at its top folder, and have slashes.
// In a sparse index, a path that ends in a slash stands for all the files of that folder.
type Index []string

// IndexOf reads the index of the checkout in a top folder. As in git, a repository without one tracks nothing.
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
	paths := file.paths
	if file.shared != nil {
		shared, err := readIndexFile(filepath.Join(own, "sharedindex."+hex.EncodeToString(file.shared)), hash)
		if err != nil {
			return nil, err
		}
		paths = append(paths, withoutMarked(shared.paths, file.deleted)...)
	}
	slices.Sort(paths)
	// An entry that replaces one of the shared index has no path of its own.
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" }), nil
}

func readIndexFile(path string, hash crypto.Hash) (indexFile, error) {
	info, err := os.Stat(path)
	if err != nil {
		return indexFile{}, err
	}
	if !info.Mode().IsRegular() || info.Size() > largestObject {
		return indexFile{}, fmt.Errorf("%s is not a regular file of at most %d MiB", path, largestObject>>20)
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

// Has reports whether a path is that of a tracked file, or of a folder above one.
func (paths Index) Has(path string) bool {
	_, isFile := slices.BinarySearch(paths, path)
	next, _ := slices.BinarySearch(paths, path+"/")
	holdsFiles := next < len(paths) && strings.HasPrefix(paths[next], path+"/")
	inSparseFolder := next > 0 && strings.HasSuffix(paths[next-1], "/") && strings.HasPrefix(path, paths[next-1])
	return isFile || holdsFiles || inSparseFolder
}
