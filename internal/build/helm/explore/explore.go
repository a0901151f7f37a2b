// Package explore searches for values under which a chart has faults.
//
// The search starts from the release as it is. Once a variant has reached a node that uses a value, each sensible
// change of that value is tried on top of that variant. So a switch is tried with those that enclose it, and with no
// others. Then come the values that share a condition, the blocks that follow each other, and all switches together.
// At the end, each fault's variant is shrunk.
//
// A Variant is a set of changes to the release, and a switch is a boolean value. An attempt is a change that waits to
// be tried on top of a base, and a trial is a variant that has been rendered. A trial has finished if no template
// failed and no schema refused it. The root is the finished trial that the others build on.
package explore

import (
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/samples"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// Chart is what the search knows of a release.
type Chart struct {
	// Values are what the templates get when nothing is changed, plus the defaults of the disabled subcharts.
	Values map[string]any
	// Templates are the user's own. Only their branches count.
	Templates []*templates.File
	Reads     *reads.Analysis
	Samples   *samples.Set
}

// Try renders and judges a variant.
// It is called from several goroutines, and its outcome must depend only on the variant.
type Try func(Variant) Outcome

// Outcome is the result of trying a variant.
type Outcome struct {
	// Trace records the templates' run. It is empty if they did not run.
	Trace templates.Trace
	// Failure says why the templates stopped, whether by a fault or by the chart's own refusal, or is nil.
	Failure *templates.Failure
	// Violations are the values that the charts' schemas reject. Their paths start at the release's values.
	Violations []charts.Violation
	// Faults name the findings that count. A fault has the same name under each variant that shows it.
	Faults []string
}

// Result is what a search found.
type Result struct {
	// Faults are in the order in which they were found. Those that show with nothing changed are not among them.
	Faults []Fault
	// Required has the values without which the chart does not render. Most variants have them too.
	Required Variant
	// Tried counts the variants that were rendered.
	Tried int
	// Branches counts the branches of the chart's own templates, and Taken those that some variant took.
	Branches, Taken int
	// OutOfSteps says that there was more to try.
	OutOfSteps bool
}

// Fault is a name from Outcome.Faults, with the smallest variant that was tried and showed it.
type Fault struct {
	Name    string
	Variant Variant
}

// Search tries variants of a chart. Its only error is the context's.
func Search(ctx context.Context, chart Chart, try Try) (Result, error) {
	s := newSearch(ctx, chart, try)
	s.start()
	s.work(usual)
	s.enqueueNeighbours()
	s.enqueueBothOff()
	s.tryTogether()
	s.work(thorough)
	faults, allShrunk := s.shrinkFaults()
	result := Result{Faults: faults, OutOfSteps: s.hasWork() || !allShrunk}
	if s.root != nil {
		result.Required = Variant{}.with(slices.DeleteFunc(s.root.parts(), s.turnsOffHeavy)...)
	}
	result.Tried = int(s.tried.Load())
	for _, file := range chart.Templates {
		for _, branch := range file.Branches() {
			result.Branches++
			if s.taken[branch] {
				result.Taken++
			}
		}
	}
	return result, ctx.Err()
}
