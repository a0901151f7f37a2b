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
	// Paths and Readable are those of the run.
	Paths, Readable []string
	// ReplacesCache and ReplacesPrevious say that the user gives those settings, so that the file's do not count.
	ReplacesCache, ReplacesPrevious bool
}

// Read refuses a file that is a link beyond the boundary, or that names a path there.
func (f Found) Read() (*Config, error) {
	folder := filepath.Dir(f.Path)
	from := files.Confine(files.Disk(nil), files.Boundary{
		Paths:    append([]string{folder}, f.Paths...),
		Readable: f.Readable,
		Cache:    cache.In("").Shelves(),
	})
	data, err := from.Read(f.Path)
	if err != nil {
		return nil, err
	}
	config, err := parseConfig(f.Path, data, folder)
	if err != nil {
		return nil, err
	}
	for _, path := range f.pathsIn(config) {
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
