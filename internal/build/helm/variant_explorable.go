package helm

import (
	"maps"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/samples"
	"github.com/slipway-krm/slipway/internal/build/load"
)

// explorable gathers what the search needs to know of a release.
// It is not ok for a library, and for a chart that cannot be put together, which Build reports.
func explorable(input *load.Input, release Release) (_ explore.Chart, ok bool) {
	r := newRendering(input, release)
	loaded, err := loadChart(input, release.Chart)
	if err != nil || loaded.IsLibrary() || r.mergeLayers() != nil || r.chooseMembers(member{Chart: loaded}) != nil {
		return explore.Chart{}, false
	}
	values, err := util.CoalesceValues(r.members[0].processed, r.merged)
	if err != nil {
		return explore.Chart{}, false
	}
	analysis, err := r.analysis()
	if err != nil {
		return explore.Chart{}, false
	}
	own := r.ownCharts(r.allCharts, nil)
	chart := explore.Chart{
		Values:  values,
		Reads:   analysis,
		Samples: samples.New(samples.Input{Charts: own, CI: r.testValues(loaded), Reads: analysis.Values}),
	}
	for i, c := range own {
		var defaults map[string]any
		if len(c.Keys) > 0 { // the top chart's are among the values already
			defaults = explore.Nest(c.Keys, c.Helm.Values)
		}
		chart.Values = loader.MergeMaps(defaults, chart.Values)
		isSame := func(other samples.Chart) bool { return other.Chart == c.Chart }
		if c.IsLibrary() || slices.ContainsFunc(own[:i], isSame) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(c.Templates)) {
			chart.Templates = append(chart.Templates, c.Templates[name])
		}
	}
	return chart, true
}

// ownCharts lists a chart and those of its subcharts that are the user's too, whether they are enabled or not.
func (r *rendering) ownCharts(c *reads.Chart, keys []string) []samples.Chart {
	own := []samples.Chart{{Chart: c.Chart, Keys: keys}}
	for _, below := range c.Dependencies {
		if below.Chart != nil && below.Packed == c.Packed && !r.input.Cache.Contains(r.input.Files, below.Path) {
			own = append(own, r.ownCharts(below, append(slices.Clip(keys), below.Name))...)
		}
	}
	return own
}

// testValues reads the files of ci/ from the folder, since .helmignore often leaves them out of the chart.
func (r *rendering) testValues(c *charts.Chart) (found []*charts.File) {
	for _, path := range testValuesOf(r.input, c.Path) {
		if file, err := readValues(r.input, path); err == nil { // the file's own unit reports the error
			found = append(found, file)
		}
	}
	return found
}
