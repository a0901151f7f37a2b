package load

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/visible"
)

// NameOf gives the name of a unit that is made from a file or a folder.
func (in *Input) NameOf(path string) string {
	return cmp.Or(relative(in.root, in.Files.RealPath(path)), ".")
}

// Root is the real path of the innermost folder that holds all the paths.
func (in *Input) Root() string { return in.root }

// DisplayPath spells a real path as the user would: relative to the working folder, unless the input's paths are absolute.
func (in *Input) DisplayPath(real string) string {
	if path, err := filepath.Rel(in.starts[0], real); err == nil && !in.absolute {
		return path
	}
	return real
}

// Some names the first few of some real paths for a message, and counts the rest.
func (in *Input) Some(paths []string) string {
	const most = 3
	var names []string
	for _, path := range paths[:min(most, len(paths))] {
		names = append(names, visible.Text(in.DisplayPath(path)))
	}
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(paths)-most)
	}
	return strings.Join(names, ", ")
}

// PathOf is the name that findings have for the file with a real path.
func (in *Input) PathOf(real string) string {
	if real == files.Stdin {
		return cmp.Or(in.StdinName, real)
	}
	if i, listed := in.seen[real]; listed {
		return in.Listed[i].Path
	}
	return in.DisplayPath(real)
}
