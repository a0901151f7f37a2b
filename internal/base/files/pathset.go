package files

import (
	"iter"
	"path/filepath"
	"slices"
)

// Holds reports whether a path is a folder or lies below it. Both must be absolute, or both relative.
func Holds(folder, path string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

func anyHolds(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Holds(folder, path) })
}

// pathSet has real paths, each of which stands for all below it too. A user may name thousands.
type pathSet map[string]bool

// holding lists the members that are a real path itself, or a folder above it.
func (s pathSet) holding(real string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path, below := real, ""; path != below; path, below = filepath.Dir(path), path {
			if s[path] && !yield(path) {
				return
			}
		}
	}
}

func (s pathSet) holds(real string) bool {
	for range s.holding(real) {
		return true
	}
	return false
}
