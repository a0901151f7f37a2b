package fn

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// Found is what holds for ConfigName where that is found, and not named by the user.
// A change under review can edit it, so it is held to the boundary of the input.
type Found struct {
	// Readable are those of the run. Named are the other files and folders that the user gave, such as schemas.
	Named, Readable []string
	// ReplacesCache and ReplacesPrevious say that the user gives those settings, so that the file's do not count.
	ReplacesCache, ReplacesPrevious bool
}

// read refuses a file that is a link beyond the boundary of some paths, or that names a path there.
func (f Found) read(disk files.Files, paths []string) (*Config, error) {
	boundary := files.Boundary{
		Paths:    append([]string{"."}, paths...),
		Named:    f.Named,
		Readable: f.Readable,
		Cache:    cache.In("").EntryFolders(),
	}
	from := files.Confine(disk, boundary)
	data, err := from.Read(ConfigName)
	if err != nil {
		return nil, err
	}
	config, err := parseConfig(disk, ConfigName, data, ".")
	if err != nil {
		return nil, err
	}
	config.anchorCache(disk)
	config.found = &foundPaths{paths: f.pathsIn(config), boundary: boundary}
	for _, path := range config.found.paths {
		if refusal := files.Outside(from, path); refusal != nil {
			return nil, config.errorAt(config.settingWith(path), fmt.Errorf("%s: %w", ConfigName, refusal))
		}
	}
	return config, nil
}

// anchorCache makes the cache's path absolute, since package cache goes by the process's working folder.
func (c *Config) anchorCache(from files.Files) {
	if c.Lint.Cache != "" && !filepath.IsAbs(c.Lint.Cache) {
		c.Lint.Cache = filepath.Join(from.RealPath("."), c.Lint.Cache)
	}
}

func (f Found) pathsIn(config *Config) []string {
	paths := slices.Concat(config.Lint.Schemas, config.Lint.Existing, config.patchFiles())
	if !f.ReplacesPrevious {
		paths = append(paths, config.Lint.Previous...)
	}
	if !f.ReplacesCache && config.Lint.Cache != "" {
		paths = append(paths, cache.In(config.Lint.Cache).EntryFolders()...)
	}
	return paths
}

// settingWith gives the setting that one of those paths comes from.
func (c *Config) settingWith(path string) string {
	names := []string{"schemas", "existing", "previous"}
	for n, paths := range [][]string{c.Lint.Schemas, c.Lint.Existing, c.Lint.Previous} {
		if i := slices.Index(paths, path); i >= 0 {
			return fmt.Sprintf("lint.%s[%d]", names[n], i)
		}
	}
	if slices.Contains(c.patchFiles(), path) {
		return "render.patches"
	}
	return "lint.cache"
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
	boundary.Cache = slices.Concat(boundary.Cache, cache.In(c.Lint.Cache).EntryFolders())
	return files.Confine(disk, boundary)
}
