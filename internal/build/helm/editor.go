package helm

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/samples"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Releases are the releases of some units. An editor asks them which values a chart accepts.
type Releases []*review

// ReleasesOf lists the releases of some units, including those whose chart could not be loaded.
func ReleasesOf(units []*unit.Unit) (all Releases) {
	for _, u := range units {
		for _, each := range u.Reviews {
			if r, ok := each.Reader.(*review); ok {
				all = append(all, r)
			}
		}
	}
	return all
}

// GivenFile keeps the releases that have merged a values file, which is named by its real path.
func (all Releases) GivenFile(file string) Releases {
	return all.where(func(r *review) bool { return r.allCharts != nil && r.hasValuesFile(file) })
}

// GivenValue keeps the releases that are given a value at a path, from a location for which isIt is true.
func (all Releases) GivenValue(path yamlnode.Path, isIt func(finding.Location) bool) Releases {
	return all.where(func(r *review) bool {
		return slices.ContainsFunc(r.layers(), func(tree *valuesTree) bool {
			steps := path.From(tree.root)
			return len(steps) == len(path) && tree.locate != nil && isIt(tree.locate(steps))
		})
	})
}

func (all Releases) where(holds func(*review) bool) Releases {
	return slices.DeleteFunc(slices.Clone(all), func(r *review) bool { return !holds(r) })
}

// Values returns a schema of the values for each distinct chart that is available.
func (all Releases) Values() (found []*apidata.Definition) {
	seen := map[*reads.Analysis]bool{}
	for _, r := range all {
		if analysis := r.readable(); analysis != nil && !seen[analysis] {
			seen[analysis] = true
			found = append(found, outline{Set: r.allSamples()}.field(nil))
		}
	}
	return found
}

// OfChart returns a schema of the values of the chart with a real path, or nil if no release has loaded that chart.
// withUnread includes the defaults that no template reads yet, for someone who is editing a template.
func (all Releases) OfChart(folder string, withUnread bool) *apidata.Definition {
	for _, r := range all {
		for _, c := range chartsIn(r.allCharts, nil) {
			if r.input.Files.RealPath(c.Path) == folder && r.readable() != nil {
				return outline{r.allSamples(), withUnread}.field(c.Keys)
			}
		}
	}
	return nil
}

// allSamples returns the samples of all the release's charts, including disabled subcharts.
func (r *review) allSamples() *samples.Set {
	return samples.New(samples.Input{Charts: chartsIn(r.allCharts, nil), Reads: r.readable().Values})
}

// chartsIn lists a chart and then its subcharts, as far as they are available.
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
