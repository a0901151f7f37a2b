package helm

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/samples"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Readers are the releases of some units. They tell an editor which values some text can give to a chart.
type Readers []*review

// ReadersOf also lists the releases whose chart could not be loaded.
func ReadersOf(units []*unit.Unit) (all Readers) {
	for _, u := range units {
		for _, each := range u.Reviews {
			if r, ok := each.Reader.(*review); ok {
				all = append(all, r)
			}
		}
	}
	return all
}

// GivenFile keeps those that have merged a file of values, by its real path.
func (all Readers) GivenFile(file string) Readers {
	return all.where(func(r *review) bool { return r.allCharts != nil && r.hasValuesFile(file) })
}

// GivenValue keeps those that are given a value at a route, from a place that passes a test.
func (all Readers) GivenValue(path yamlnode.Path, isIt func(finding.Location) bool) Readers {
	return all.where(func(r *review) bool {
		return slices.ContainsFunc(r.layers(), func(tree *valuesTree) bool {
			steps := path.From(tree.root)
			return len(steps) == len(path) && tree.locate != nil && isIt(tree.locate(steps))
		})
	})
}

func (all Readers) where(holds func(*review) bool) Readers {
	return slices.DeleteFunc(slices.Clone(all), func(r *review) bool { return !holds(r) })
}

// Values describes those of each chart that is at hand.
func (all Readers) Values() (found []*apidata.Definition) {
	seen := map[*reads.Analysis]bool{}
	for _, r := range all {
		if analysis := r.readable(); analysis != nil && !seen[analysis] {
			seen[analysis] = true
			found = append(found, outline{Set: r.allSamples()}.field(nil))
		}
	}
	return found
}

// OfChart describes the values of the chart in a folder, by its real path. It is nil if no release has loaded that.
// A template may come to read any default, so withUnread lists those too.
func (all Readers) OfChart(folder string, withUnread bool) *apidata.Definition {
	for _, r := range all {
		for _, c := range chartsIn(r.allCharts, nil) {
			if r.input.Files.RealPath(c.Path) == folder && r.readable() != nil {
				return outline{r.allSamples(), withUnread}.field(c.Keys)
			}
		}
	}
	return nil
}

// allSamples also has the subcharts that are turned off.
func (r *review) allSamples() *samples.Set {
	return samples.New(samples.Input{Charts: chartsIn(r.allCharts, nil), Reads: r.readable().Values})
}

// chartsIn lists a chart before its subcharts, as far as they are at hand.
func chartsIn(c *reads.Chart, keys []string) []samples.Chart {
	if c == nil || c.Chart == nil {
		return nil
	}
	found := []samples.Chart{{Chart: c.Chart, Keys: keys}}
	for _, dependency := range c.Dependencies {
		found = append(found, chartsIn(dependency, append(slices.Clip(keys), dependency.Name))...)
	}
	return found
}

// Role is what a file is to the chart that it lies in.
type Role int

// The roles.
const (
	NoRole Role = iota
	Template
	ValuesFile
)

// RoleOf judges by the file's path. It also gives the folder of the chart.
func RoleOf(from files.Files, file string) (chart string, _ Role) {
	chart = filepath.Dir(file)
	for !files.IsFile(from, filepath.Join(chart, charts.MetadataName)) {
		if chart == filepath.Dir(chart) {
			return "", NoRole
		}
		chart = filepath.Dir(chart)
	}
	inChart, _ := filepath.Rel(chart, file) // it lies within
	switch top, _, _ := strings.Cut(filepath.ToSlash(inChart), "/"); {
	case top == "templates":
		return chart, Template
	case top == "ci", strings.Contains(top, "values") && top != charts.SchemaName:
		return chart, ValuesFile
	}
	return chart, NoRole
}
