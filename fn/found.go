package fn

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// Found is a configuration file that was found, and not named by the user.
// A change under review can edit it, so it is held to the boundary of the input.
type Found struct {
	Path string
	// Paths and Readable are those of the run. Named are the other files and folders that the user gave, such as schemas.
	Paths, Named, Readable []string
	// ReplacesCache and ReplacesPrevious say that the user gives those settings, so that the file's do not count.
	ReplacesCache, ReplacesPrevious bool
}

// Read refuses a file that is a link beyond the boundary, or that names a path there.
func (f Found) Read() (*Config, error) {
	folder := filepath.Dir(f.Path)
	boundary := files.Boundary{
		Paths:    append([]string{folder}, f.Paths...),
		Named:    f.Named,
		Readable: f.Readable,
		Cache:    cache.In("").Shelves(),
	}
	from := files.Confine(files.Disk(nil), boundary)
	data, err := from.Read(f.Path)
	if err != nil {
		return nil, err
	}
	config, err := parseConfig(f.Path, data, folder)
	if err != nil {
		return nil, err
	}
	config.found = &foundPaths{paths: f.pathsIn(config), boundary: boundary}
	for _, path := range config.found.paths {
		if refusal := files.Outside(from, path); refusal != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, refusal)
		}
	}
	return config, nil
}

func (f Found) pathsIn(config *Config) []string {
	paths := slices.Concat(config.Lint.Schemas, config.Lint.Existing, config.patchFiles())
	if !f.ReplacesPrevious {
		paths = append(paths, config.Lint.Previous...)
	}
	if !f.ReplacesCache && config.Lint.Cache != "" {
		paths = append(paths, cache.In(config.Lint.Cache).Shelves()...)
	}
	return paths
}

// foundPaths are the paths in a configuration that was found, and the boundary that holds for them.
type foundPaths struct {
	paths    []string
	boundary files.Boundary
}

// filesFor gives the tree from which the paths of a setting are built. Only those that the user gave open their work trees.
func (c *Config) filesFor(paths []string, disk files.Files) files.Files {
	if c.found == nil {
		return disk
	}
	isFound := func(path string) bool { return slices.Contains(c.found.paths, path) }
	if !slices.ContainsFunc(paths, isFound) {
		return disk
	}
	boundary := c.found.boundary
	boundary.Paths = slices.Concat(boundary.Paths, slices.DeleteFunc(slices.Clone(paths), isFound))
	boundary.Cache = slices.Concat(boundary.Cache, cache.In(c.Lint.Cache).Shelves())
	return files.Confine(disk, boundary)
}
