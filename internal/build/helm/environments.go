package helm

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/load"
)

// isEnvironment reports whether a file is a values-NAME.yaml beside the Chart.yaml of a folder.
func isEnvironment(folder, path string) bool {
	name, extension := filepath.Base(path), filepath.Ext(path)
	return filepath.Dir(path) == folder && strings.HasPrefix(name, "values-") && (extension == ".yaml" || extension == ".yml")
}

// mayDeploy reports whether a chart may write objects of Flux or Argo CD, going by the text of its
// files, its dependencies and some files of values. It spares an ordinary chart a rendering for each of those.
func mayDeploy(input *load.Input, path string, values []string) bool {
	loaded, err := loadChart(input, path)
	if err != nil {
		return false // the rendering of its defaults reports that
	}
	r, all := &rendering{input: input}, candidates{}
	if _, _, err := r.assemble(all, member{Chart: loaded}, true, 0); err != nil {
		return false
	}
	for _, m := range all {
		for name, file := range m.Files {
			if (m.Templates[name] != nil || name == charts.ValuesName) && load.MayDeploy(file.Source.Text) {
				return true
			}
		}
	}
	return slices.ContainsFunc(values, func(path string) bool {
		file, err := readValues(input, path)
		return err == nil && load.MayDeploy(file.Source.Text)
	})
}

// reads has the real paths of the user's charts in the release, each with its Chart.yaml, which shows that it was rendered.
func (r *rendering) reads() (paths []string) {
	folders := []string{r.Chart}
	for _, m := range r.members {
		if !m.pulled && !m.Packed {
			folders = append(folders, m.Path)
		}
	}
	for _, folder := range folders {
		real := r.input.Files.RealPath(folder)
		paths = append(paths, real, filepath.Join(real, charts.MetadataName))
	}
	return paths
}
