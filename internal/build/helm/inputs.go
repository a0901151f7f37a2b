package helm

import (
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// isBuiltFrom reports whether the file with a real path is a part of the chart, or has values for the release.
func (r *rendering) isBuiltFrom(real string) bool {
	hasValues := func(layer Layer) bool {
		if layer.Locate == nil {
			return r.leadsTo(layer.File, real)
		}
		location := layer.Locate(nil)
		return r.leadsTo(layer.File, real) || r.leadsTo(location.File, real) || r.leadsTo(location.TextFile, real)
	}
	isInChart := func(path string) bool { return isPart(r.input.Files.RealPath(path), real) }
	isInMember := func(m *member) bool { return isInChart(m.Path) }
	return isInChart(r.Chart) || slices.ContainsFunc(r.members, isInMember) || slices.ContainsFunc(r.Values, hasValues)
}

// leadsTo reports whether a path, which may be empty, has a real path.
func (r *rendering) leadsTo(path, real string) bool {
	return path != "" && r.input.Files.RealPath(path) == real
}

// hasValuesFile reports whether the release is given the file with a real path.
func (r *rendering) hasValuesFile(real string) bool {
	return slices.ContainsFunc(r.Values, func(layer Layer) bool { return r.leadsTo(layer.File, real) })
}

// isPart is false for the files of values that a chart's folder has for only some of its releases.
func isPart(folder, path string) bool {
	return files.Holds(folder, path) && !isEnvironment(folder, path) && !files.Holds(filepath.Join(folder, "ci"), path)
}
