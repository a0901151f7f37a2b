package fn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/load"
)

// ReleaseOptions says how the charts among a request's paths are rendered. The zero value has Helm's defaults.
type ReleaseOptions struct {
	// Name is "release-name" if it is empty.
	Name string
	// Namespace defaults to the configuration's.
	Namespace string
	// Values are the paths of values files.
	Values []string
	// Set has entries as for Helm's --set. They win over the files.
	Set []string
}

func (r ReleaseOptions) chartOptions(config *Config, purpose purpose) load.ChartOptions {
	namespace := config.Lint.DefaultNamespace
	if purpose == toPrint {
		namespace = cmp.Or(config.Render.Namespace, namespace)
	}
	return load.ChartOptions{
		KubernetesVersion: config.Lint.KubernetesVersion,
		Definitions:       slices.Concat(config.Lint.Schemas, config.Lint.Existing),
		Namespace:         cmp.Or(r.Namespace, namespace),
		ReleaseName:       r.Name,
		Values:            r.Values,
		Set:               r.Set,
	}
}

// check refuses settings that would do nothing, and values that cannot be read.
func (r ReleaseOptions) check(listed *load.Input, purpose purpose) error {
	hasChart, _ := helm.HasChartFiles(listed)
	switch {
	case len(r.Values)+len(r.Set)+len(r.Name) == 0:
		return nil
	case purpose == toEdit:
		return errors.New("a chart's objects are in no file, " +
			"so --values, --set and --release-name do not go with --in-place or --diff")
	case !hasChart:
		return errors.New("--values, --set and --release-name are for a chart, and the paths hold none; " +
			"name a folder with Chart.yaml, or a chart's .tgz")
	case r.Name != "" && chartutil.ValidateReleaseName(r.Name) != nil:
		return fmt.Errorf("the release name %q must be at most 53 lower-case letters, digits, dashes and dots", r.Name)
	}
	for _, path := range r.Values { // only a base revision may lack one
		if _, err := listed.Files.ReadNamed(path); err != nil {
			return fmt.Errorf("values: %w", err)
		}
	}
	return nil
}

// forCharts gives the release's namespace the meaning that it has in Helm, if the input is nothing but charts:
// objects without a namespace land there, and no object is moved.
func (r ReleaseOptions) forCharts(config *Config, listed *load.Input) *Config {
	_, onlyCharts := helm.HasChartFiles(listed)
	if !onlyCharts || r.Namespace == "" || config.Render.NamespaceFrom != "" {
		return config
	}
	adjusted := *config
	adjusted.Render.Namespace = ""
	adjusted.Lint.DefaultNamespace = r.Namespace
	return &adjusted
}
