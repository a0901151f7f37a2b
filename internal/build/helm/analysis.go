package helm

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
)

// analyses is keyed by a release's charts, and by the texts in its values only if tpl may execute one of them.
// So most releases of a chart share one analysis.
var analyses = snapshot.Func[[sha256.Size]byte, *reads.Analysis]{Name: "what a chart reads"}

// analyze works out which values the release can read. It needs chooseMembers to have run.
func (r *rendering) analyze() (*reads.Analysis, error) {
	common, err := r.analyzeWith(nil)
	if err != nil {
		return nil, err
	}
	given := slices.Concat(reads.TextsOf(r.defaults), reads.TextsOf(r.merged))
	if !slices.ContainsFunc(given, common.MayExecute) {
		return common, nil
	}
	return r.analyzeWith(given)
}

func (r *rendering) analyzeWith(given []reads.Text) (*reads.Analysis, error) {
	key := sha256.Sum256(fmt.Appendf(appendIDs(nil, r.allCharts), "%q", given))
	return load.Memoize(r.input, analyses, key, func(files.Files) (*reads.Analysis, error) {
		return reads.Analyze(r.input.Context, r.allCharts, given)
	})
}

// appendIDs appends the IDs of a chart and its dependencies, with parentheses that show their nesting.
func appendIDs(text []byte, c *reads.Chart) []byte {
	if c.Chart != nil {
		text = fmt.Append(text, c.ID)
	}
	text = append(text, '(')
	for _, dependency := range c.Dependencies {
		text = appendIDs(text, dependency)
	}
	return append(text, ')')
}

// withDependencies converts an assembled chart for package reads, with all its dependencies under their aliases.
// It must run before Helm drops the dependencies that are disabled.
func (all candidates) withDependencies(assembled *chart.Chart) *reads.Chart {
	m := all[assembled.Raw[0]]
	c := &reads.Chart{Chart: m.Chart, Name: assembled.Name()}
	subcharts := assembled.Dependencies()
	declared := m.Helm.Metadata.Dependencies
	for _, dependency := range declared {
		below := &reads.Chart{}
		isIt := func(subchart *chart.Chart) bool { return fits(all[subchart.Raw[0]].Chart, dependency) }
		if i := slices.IndexFunc(subcharts, isIt); i >= 0 {
			below = all.withDependencies(subcharts[i])
		}
		below.Name = cmp.Or(dependency.Alias, dependency.Name)
		below.Optional = dependency.Condition != "" || len(dependency.Tags) > 0
		c.Dependencies = append(c.Dependencies, below)
	}
	for _, subchart := range subcharts {
		isIt := func(dependency *chart.Dependency) bool { return fits(all[subchart.Raw[0]].Chart, dependency) }
		if !slices.ContainsFunc(declared, isIt) {
			c.Dependencies = append(c.Dependencies, all.withDependencies(subchart))
		}
	}
	return c
}
