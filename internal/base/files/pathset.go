package files

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

// Contains reports whether path equals folder or is below it. Both must be absolute, or both relative.
func Contains(folder, path string) bool {
	below, isBelow := strings.CutPrefix(path, folder+string(filepath.Separator))
	if isBelow && folder != "" && filepath.IsLocal(below) {
		return true // the usual case, and much quicker to check
	}
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

func anyContains(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Contains(folder, path) })
}

// PathSet is a set of real paths, each of which includes everything below it. A user may name thousands.
type PathSet map[string]bool

// ancestorsOf yields the members that are real itself or a folder above it.
func (s PathSet) ancestorsOf(real string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path, below := real, ""; len(s) > 0 && path != below; path, below = filepath.Dir(path), path {
			if s[path] && !yield(path) {
				return
			}
		}
	}
}

// Contains reports whether a real path is a member, or is below a member.
func (s PathSet) Contains(real string) bool {
	for range s.ancestorsOf(real) {
		return true
	}
	return false
}
