package gitrepo

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// Index has the sorted paths of the files that a checkout tracks. They start at its top folder, and have slashes.
type Index []string

// IndexOf reads the index of the checkout in a top folder, as far as it is sound.
func IndexOf(checkout string) (paths Index) {
	var decoded index.Index
	// The entries come first, so an extension that go-git does not know costs none of them.
	_ = index.NewDecoder(strings.NewReader(textOf(filepath.Join(gitFolderOf(checkout), "index")))).Decode(&decoded)
	for _, entry := range decoded.Entries {
		paths = append(paths, entry.Name)
	}
	return paths
}

// Has reports whether a path is that of a tracked file, or of a folder above one.
func (paths Index) Has(path string) bool {
	_, isFile := slices.BinarySearch(paths, path)
	next, _ := slices.BinarySearch(paths, path+"/")
	return isFile || next < len(paths) && strings.HasPrefix(paths[next], path+"/")
}
