package helm

import (
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// isBuiltFrom reports whether the file with a real path is a part of the chart, or has values for the release.
func (r *rendering) isBuiltFrom(real string) bool {
	isIt := func(path string) bool { return path != "" && r.input.Files.RealPath(path) == real }
	hasValues := func(layer Layer) bool {
		if layer.Locate == nil {
			return isIt(layer.File)
		}
		place := layer.Locate(nil)
		return isIt(layer.File) || isIt(place.File) || isIt(place.TextFile)
	}
	isInChart := func(path string) bool { return isPart(r.input.Files.RealPath(path), real) }
	isInMember := func(m *member) bool { return isInChart(m.Path) }
	return isInChart(r.Chart) || slices.ContainsFunc(r.members, isInMember) || slices.ContainsFunc(r.Values, hasValues)
}

// isPart is false for the files of values that a chart's folder has for only some of its releases.
func isPart(folder, path string) bool {
	return files.Holds(folder, path) && !isEnvironment(folder, path) && !files.Holds(filepath.Join(folder, "ci"), path)
}
