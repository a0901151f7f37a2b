package helm

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// isEnvironment reports whether a file is a values-NAME.yaml beside the Chart.yaml of a folder.
func isEnvironment(folder, path string) bool {
	isYAML := filepath.Ext(path) == ".yaml" || filepath.Ext(path) == ".yml"
	return isYAML && filepath.Dir(path) == folder && strings.HasPrefix(filepath.Base(path), "values-")
}

// environment is a values-NAME.yaml that a chart is rendered with.
type environment struct {
	file string
	// shared are the files that every environment is assumed to start from.
	shared []string
	// isPartial says that the file may be meant to go with another, so that the chart may lack values.
	isPartial bool
}

// sharedNames are the NAMEs of files with values for all environments.
var sharedNames = []string{"all", "base", "common", "default", "defaults", "global", "shared"}

// environmentsOf sorts a chart's values-NAME.yaml files into environments and the files that those share.
func environmentsOf(input *load.Input, paths []string) (all []environment) {
	var shared, own []string
	values := map[string]*yaml.Node{}
	for _, path := range paths {
		// A file that cannot be read is reported by its rendering.
		if file, err := readValues(input, path); err == nil && len(file.Trees()) > 0 {
			values[path] = file.Trees()[0].Root
		}
		// A file that has its own name as a value, as in "stage: base", is an environment and not shared.
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "values-"), filepath.Ext(path))
		if slices.Contains(sharedNames, name) && !slices.Contains(yamlnode.Texts(values[path]), name) {
			shared = append(shared, path)
		} else {
			own = append(own, path)
		}
	}
	if len(own) == 0 {
		for _, path := range shared {
			all = append(all, environment{file: path, isPartial: true})
		}
	}
	for _, path := range own {
		var others []*yaml.Node
		for _, other := range own {
			if other != path {
				others = append(others, values[other])
			}
		}
		all = append(all, environment{file: path, shared: shared, isPartial: isUnlike(values[path], others)})
	}
	return all
}

// isUnlike reports whether several other files of values have keys in common, and a file has none of those.
func isUnlike(values *yaml.Node, others []*yaml.Node) bool {
	if len(others) < 2 {
		return false
	}
	common := yamlnode.Keys(others[0])
	for _, other := range others[1:] {
		common = slices.DeleteFunc(common, func(key string) bool { return yamlnode.Get(other, key) == nil })
	}
	hasKey := func(key string) bool { return yamlnode.Get(values, key) != nil }
	return len(common) > 0 && !slices.ContainsFunc(common, hasKey)
}

// mayDeploy reports whether a chart may write objects of Flux or Argo CD, judging by the text of its files, of its
// dependencies and of some values files. This saves rendering an ordinary chart once for each of those files.
func mayDeploy(input *load.Input, path string, values []string) bool {
	loaded, err := loadChart(input, path)
	if err != nil {
		return false // the rendering of its defaults reports that
	}
	r := &rendering{input: input}
	all := candidates{}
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
