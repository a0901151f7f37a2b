package files

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

// Holds reports whether a path is a folder or lies below it. Both must be absolute, or both relative.
func Holds(folder, path string) bool {
	below, isBelow := strings.CutPrefix(path, folder+string(filepath.Separator))
	if isBelow && folder != "" && filepath.IsLocal(below) {
		return true // as for most paths, and far quicker to tell
	}
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

func anyHolds(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Holds(folder, path) })
}

// PathSet has real paths, each of which stands for all below it too. A user may name thousands.
type PathSet map[string]bool

// holding lists the members that are a real path itself, or a folder above it.
func (s PathSet) holding(real string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path, below := real, ""; len(s) > 0 && path != below; path, below = filepath.Dir(path), path {
			if s[path] && !yield(path) {
				return
			}
		}
	}
}

// Holds reports whether a real path is a member, or lies in one.
func (s PathSet) Holds(real string) bool {
	for range s.holding(real) {
		return true
	}
	return false
}
