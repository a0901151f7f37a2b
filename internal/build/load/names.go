package load

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/visible"
)

// NameOf returns the name of a unit that is made from a file or a folder.
func (in *Input) NameOf(path string) string {
	return cmp.Or(relative(in.root, in.Files.RealPath(path)), ".")
}

// Root is the real path of the innermost folder that holds all the paths.
func (in *Input) Root() string { return in.root }

// DisplayPath returns a real path as the user would write it:
// relative to the working folder, unless the input's paths are absolute.
func (in *Input) DisplayPath(real string) string {
	if path, err := filepath.Rel(in.patternRoots[0], real); err == nil && !in.absolute {
		return path
	}
	return real
}

// DisplayPaths formats a list of real paths for a message: it names the first few, and counts the rest.
func (in *Input) DisplayPaths(paths []string) string {
	const maxNames = 3
	var names []string
	for _, path := range paths[:min(maxNames, len(paths))] {
		names = append(names, visible.Text(in.DisplayPath(path)))
	}
	if len(paths) > maxNames {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(paths)-maxNames)
	}
	return strings.Join(names, ", ")
}

// PathOf returns the name that findings use for the file at a real path.
func (in *Input) PathOf(real string) string {
	if real == files.Stdin {
		return cmp.Or(in.StdinName, real)
	}
	if i, listed := in.seen[real]; listed {
		return in.Listed[i].Path
	}
	return in.DisplayPath(real)
}
