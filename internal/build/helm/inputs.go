package helm

import (
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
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
	isInChart := func(path string) bool { return isPartOfChart(r.input.Files.RealPath(path), real) }
	isInMember := func(m *member) bool { return isInChart(m.Path) }
	return isInChart(r.Chart) || slices.ContainsFunc(r.members, isInMember) || slices.ContainsFunc(r.Values, hasValues)
}

// leadsTo reports whether a path, which may be empty, resolves to a real path.
func (r *rendering) leadsTo(path, real string) bool {
	return path != "" && r.input.Files.RealPath(path) == real
}

// hasValuesFile reports whether the release is given the file with a real path.
func (r *rendering) hasValuesFile(real string) bool {
	return slices.ContainsFunc(r.Values, func(layer Layer) bool { return r.leadsTo(layer.File, real) })
}

// isPartOfChart reports whether a file is in a chart's folder, and is not a values file for only some releases.
func isPartOfChart(folder, path string) bool {
	return files.Contains(folder, path) &&
		!isEnvironment(folder, path) &&
		!files.Contains(filepath.Join(folder, "ci"), path)
}

// chartsRead lists the real paths of the user's own charts in the release.
// Each is followed by its Chart.yaml, which shows that the chart was rendered.
func (r *rendering) chartsRead() (paths []string) {
	folders := []string{r.Chart}
	for _, m := range r.members {
		if m.isOwn() {
			folders = append(folders, m.Path)
		}
	}
	for _, folder := range folders {
		real := r.input.Files.RealPath(folder)
		paths = append(paths, real, filepath.Join(real, charts.MetadataName))
	}
	return paths
}

// environmentsRead lists the real paths of the release's values-NAME.yaml, so that they do not count as skipped.
func (r *rendering) environmentsRead() (paths []string) {
	for _, layer := range r.Values {
		if layer.File == "" {
			continue
		}
		if real := r.input.Files.RealPath(layer.File); isEnvironment(r.input.Files.RealPath(r.Chart), real) {
			paths = append(paths, real)
		}
	}
	return paths
}
