package fn

import (
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
)

func (c *Config) patchFiles() (paths []string) {
	for _, patch := range c.Render.Patches {
		if patch.Path != "" {
			paths = append(paths, patch.Path)
		}
	}
	return paths
}

// rebase resolves the configuration's relative paths and patterns against a folder.
func (c *Config) rebase(base string, from files.Files) {
	rebase := func(path *string) {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(base, *path)
		}
	}
	for _, paths := range [][]string{c.Lint.Schemas, c.Lint.Existing, c.Lint.Previous} {
		for i := range paths {
			rebase(&paths[i])
		}
	}
	rebase(&c.Lint.Cache)
	for i := range c.Lint.Overrides {
		c.Lint.Overrides[i].Folder = base
	}
	for i := range c.Render.Patches {
		rebase(&c.Render.Patches[i].Path)
	}
	if filepath.IsAbs(base) {
		base, _ = filepath.Rel(from.RealPath("."), from.RealPath(base))
	}
	for i, pattern := range c.Lint.Exclude {
		c.Lint.Exclude[i] = rebasePattern(pattern, base)
	}
}

// rebasePattern puts a folder before an exclude pattern. As in .gitignore, a pattern without a slash applies in any
// folder, and so stays as it is.
func rebasePattern(pattern, base string) string {
	rest, isNegated := strings.CutPrefix(pattern, "!")
	isAnchored := strings.Contains(strings.TrimSuffix(rest, "/"), "/")
	if !isAnchored || filepath.Clean(base) == "." {
		return pattern
	}
	rebased := filepath.ToSlash(filepath.Join(base, rest))
	if isNegated {
		return "!" + rebased
	}
	return rebased
}

// anchorCache makes the cache's path absolute, since package cache resolves paths in the process's working folder.
func (c *Config) anchorCache(from files.Files) {
	if c.Lint.Cache != "" && !filepath.IsAbs(c.Lint.Cache) {
		c.Lint.Cache = filepath.Join(from.RealPath("."), c.Lint.Cache)
	}
}
