package helm

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helmfile"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// folderSet has the paths of charts' folders.
type folderSet map[string]bool

func chartFolders(listed []load.File) folderSet {
	folders := folderSet{}
	for _, f := range listed {
		if filepath.Base(f.Path) == charts.MetadataName && !f.Unwanted {
			folders[filepath.Dir(f.Path)] = true
		}
	}
	return folders
}

// holding returns the innermost chart folder above a path, or "".
func (s folderSet) holding(path string) string {
	for len(s) > 0 && path != filepath.Dir(path) && filepath.Base(path) != ".." {
		path = filepath.Dir(path)
		if s[path] {
			return path
		}
	}
	return ""
}

// Charts lists the folders of the input's charts that lie within no other.
func Charts(input *load.Input) (outermost []string) {
	folders := chartFolders(input.Listed)
	for folder := range folders {
		if folders.holding(folder) == "" {
			outermost = append(outermost, folder)
		}
	}
	slices.Sort(outermost)
	return outermost
}

// standsAlone reports whether a chart is a unit of its own. A subchart never is. Any other chart within a chart, such
// as an example, stands alone unless the outer chart is being printed or has been given values.
func (s folderSet) standsAlone(input *load.Input, folder string) bool {
	outer := s.holding(folder)
	if outer == "" {
		return true
	}
	return !input.OwnOutput && !input.Charts.HasValues() && filepath.Dir(folder) != filepath.Join(outer, "charts")
}

func isArchive(f load.File) bool {
	return !f.Walked && (strings.HasSuffix(f.Path, ".tgz") || strings.HasSuffix(f.Path, ".tar.gz"))
}

// Claim takes the charts' files out of the input, and returns a task for each chart with each of its sets of values.
func Claim(input *load.Input) (tasks []unit.Task, _ error) {
	folders := chartFolders(input.Listed)
	var paths []string
	environments := map[string][]string{}
	input.Claim(func(f load.File) bool {
		folder := folders.holding(f.Path)
		switch {
		case f.Walked && !input.OwnOutput && isEnvironment(folder, f.Path):
			environments[folder] = append(environments[folder], f.Path)
			input.PassOverUnlessRead(f.Real)
		case isArchive(f):
			paths = append(paths, f.Path)
		case folder == "":
			return false
		case f.Path == filepath.Join(folder, charts.MetadataName):
			if folders.standsAlone(input, folder) {
				paths = append(paths, folder)
			}
		case !f.Walked, !input.OwnOutput && helmfile.HasUsualName(f.Path) && !isSpecialFile(folder, f.Path):
			return false
		case !isSpecialFile(folder, f.Path) && !input.OwnOutput:
			input.PassOver()
		}
		return true
	})
	for _, path := range paths {
		tasks = append(tasks, tasksOf(input, path, environments[path])...)
	}
	return tasks, nil
}

// specialNames are the files and folders at the top of a chart that mean more to Helm than plain data.
var specialNames = []string{"templates", "crds", "ci", charts.ValuesName, charts.SchemaName, charts.RequirementsName}

// isSpecialFile reports whether a file of the chart in a folder is, or lies below, one of specialNames.
func isSpecialFile(folder, path string) bool {
	inChart, _ := filepath.Rel(folder, path)
	first, _, _ := strings.Cut(filepath.ToSlash(inChart), "/")
	return slices.Contains(specialNames, first)
}

func placementOf(input *load.Input, path string) unit.Placement {
	placement := unit.Placement{
		Name:      input.NameOf(path),
		Folder:    input.Files.RealPath(path),
		Namespace: input.Charts.Namespace,
		IsChart:   true,
	}
	if load.KustomizationIn(input.Files, path) != "" { // its unit already has the folder's name
		placement.Name += " (chart)"
	}
	return placement
}

// tasksOf returns the tasks that render a chart: with the values that the user gave, or else with its defaults and
// with each file of ci/. environments has the paths of its values-NAME.yaml files.
func tasksOf(input *load.Input, path string, environments []string) []unit.Task {
	settings := input.Charts
	placement := placementOf(input, path)
	release := Release{
		Chart:       path,
		Name:        settings.ReleaseName,
		Namespace:   settings.Namespace,
		IncludeCRDs: !input.OwnOutput, // helm template leaves them out
	}
	taskOf := func(build func(*load.Input) (unit.Built, error)) unit.Task {
		return unit.Task{
			Placement: placement,
			Build:     func() (unit.Built, error) { return build(input) },
			Finish:    func() (unit.Built, error) { return build(input.Unfocused()) },
		}
	}
	tasks := []unit.Task{taskOf(func(input *load.Input) (_ unit.Built, err error) {
		given := release
		given.OnDefaults = !settings.HasValues()
		if given.Values, err = givenLayers(input); err != nil {
			return unit.Built{}, err
		}
		return Build(input, given)
	})}
	if settings.HasValues() || input.OwnOutput {
		return tasks
	}
	taskOn := func(name string, onDefaults bool, files ...string) unit.Task {
		given := release
		given.OnDefaults = onDefaults
		for _, file := range files {
			given.Values = append(given.Values, Layer{File: file})
		}
		task := taskOf(func(input *load.Input) (unit.Built, error) { return Build(input, given) })
		task.Name += " (" + name + ")"
		return task
	}
	tasks[0].Environments = func() (tasks []unit.Task) {
		if len(environments) == 0 || !mayDeploy(input, path, environments) {
			return nil
		}
		for _, e := range environmentsOf(input, environments) {
			task := taskOn(filepath.Base(e.file), e.isPartial, append(slices.Clip(e.shared), e.file)...)
			task.HasEnvironmentValues = true
			tasks = append(tasks, task)
		}
		return tasks
	}
	for _, file := range testValuesOf(input, path) {
		task := taskOn("ci/"+filepath.Base(file), false, file)
		task.HasTestValues = true
		tasks = append(tasks, task)
	}
	return tasks
}

// testValuesOf lists the files of values in a chart's ci/.
func testValuesOf(input *load.Input, chart string) (paths []string) {
	entries, _ := input.Files.List(filepath.Join(chart, "ci")) // most charts have none
	for _, entry := range entries {
		file := filepath.Join(chart, "ci", entry.Name())
		if strings.HasSuffix(file, "-values.yaml") && files.MayBeFile(input.Files, file) {
			paths = append(paths, file)
		}
	}
	return paths
}

// givenLayers returns the layers of --values and --set. An error is the command line's fault, and no finding.
func givenLayers(input *load.Input) (layers []Layer, err error) {
	for _, path := range input.Charts.Values {
		_, err := readValues(input, path)
		if input.AbsentIsEmpty && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("values: %w", err)
		}
		layers = append(layers, Layer{File: path})
	}
	for _, entry := range input.Charts.Set {
		if _, err := strvals.Parse(entry); err != nil {
			return nil, errors.New(badSet(entry))
		}
		layers = append(layers, Layer{Set: entry})
	}
	return layers, nil
}

// HasChartFiles reports whether some of an input's files belong to charts, and whether all do.
func HasChartFiles(input *load.Input) (some, all bool) {
	folders := chartFolders(input.Listed)
	all = len(input.Listed) > 0
	for _, f := range input.Listed {
		ofChart := isArchive(f) || folders.holding(f.Path) != ""
		some = some || ofChart
		all = all && ofChart
	}
	return some, all
}
