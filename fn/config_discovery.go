package fn

import (
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// Discovery limits what the file ConfigName may name, when a run finds that file by itself. A change under review
// can edit the file, so the paths in it must stay within the boundary of the input.
type Discovery struct {
	// Named are the files and folders that the user gave besides the input, such as schemas.
	Named []string
	// Readable are the further folders that the user lets the run read.
	Readable []string
	// ReplacesCache and ReplacesPrevious are set if the user gives those settings, so that the file's are ignored.
	ReplacesCache, ReplacesPrevious bool
}

// read reads ConfigName. It refuses the file if it is a link beyond the boundary of the paths, or names a path there.
func (d Discovery) read(disk files.Files, paths []string) (*Config, error) {
	boundary := files.Boundary{
		Paths:    append([]string{"."}, paths...),
		Named:    d.Named,
		Readable: d.Readable,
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
	config.discovered = &discoveredPaths{paths: d.pathsIn(config), boundary: boundary}
	for _, path := range config.discovered.paths {
		if refusal := files.Outside(from, path); refusal != nil {
			return nil, config.errorAt(config.settingWith(path), fmt.Errorf("%s: %w", ConfigName, refusal))
		}
	}
	return config, nil
}

// pathsIn lists the paths in a configuration that the run will read.
func (d Discovery) pathsIn(config *Config) []string {
	paths := slices.Concat(config.Lint.Schemas, config.Lint.Existing, config.patchFiles())
	if !d.ReplacesPrevious {
		paths = append(paths, config.Lint.Previous...)
	}
	if !d.ReplacesCache && config.Lint.Cache != "" {
		paths = append(paths, cache.In(config.Lint.Cache).EntryFolders()...)
	}
	return paths
}

// settingWith returns the name of the setting that contains a path.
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

// discoveredPaths are the paths in a discovered configuration, and the boundary that applies to them.
type discoveredPaths struct {
	paths    []string
	boundary files.Boundary
}

// filesFor returns the files from which the paths of a setting are built. A path that the user gave makes its whole
// work tree readable, but a path from a discovered configuration does not.
func (c *Config) filesFor(paths []string, disk files.Files) files.Files {
	if c.discovered == nil {
		return disk
	}
	isDiscovered := func(path string) bool { return slices.Contains(c.discovered.paths, path) }
	if !slices.ContainsFunc(paths, isDiscovered) {
		return disk
	}
	boundary := c.discovered.boundary
	boundary.Paths = slices.Concat(boundary.Paths, slices.DeleteFunc(slices.Clone(paths), isDiscovered))
	boundary.Cache = slices.Concat(boundary.Cache, cache.In(c.Lint.Cache).EntryFolders())
	return files.Confine(disk, boundary)
}
