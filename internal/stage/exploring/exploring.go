// Package exploring is the stage that finds the faults which a chart has only under values that nobody gave.
//
// A variant is a release with some values changed. Package explore chooses the variants, package helm renders them,
// and the linter judges them. This package decides which of their findings are the chart's own faults.
package exploring

import (
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
)

// Input is one state of the files, and the linter that judges it.
type Input struct {
	Listed *load.Input
	Linter stage.Linter
	// Job is the run's own job. A variant is judged alone, with the kinds and the existing objects of this job.
	Job stage.Job
	// Progress is told how many charts there are, and returns what to call after each variant and each chart.
	// It may be nil.
	Progress func(charts int) (tried, explored func())
}

// Result is what the stage returns.
type Result struct {
	stage.Exploration
	// faults holds the faults of each chart, by the name of its unit.
	faults map[string][]fault
}

// Explore searches each of the input's own charts.
func Explore(ctx context.Context, in Input) (Result, error) {
	return in.eachChart(ctx, (*chart).search)
}

// Repeat looks for the faults of a result in another state of the files, such as one with fixes.
// It keeps the result's counts.
func (r Result) Repeat(ctx context.Context, in Input) (Result, error) {
	repeated, err := in.eachChart(ctx, func(c *chart) (chartResult, error) {
		return chartResult{faults: c.repeat(r.faults[c.Name])}, nil
	})
	repeated.Summary = r.Summary
	return repeated, err
}

// InBase finds the faults of a result that the base has too. Most show under the same values there. If one does not,
// the base's chart is searched in full, since its values may have had other names.
func (r Result) InBase(ctx context.Context, base Input) (Result, error) {
	return base.eachChart(ctx, func(c *chart) (chartResult, error) {
		repeated := c.repeat(r.faults[c.Name])
		if len(repeated) == len(r.faults[c.Name]) {
			return chartResult{faults: repeated}, nil
		}
		searched, err := c.search()
		return chartResult{faults: append(repeated, searched.faults...)}, err
	})
}

func (in Input) eachChart(ctx context.Context, work func(*chart) (chartResult, error)) (Result, error) {
	own, err := helm.OwnCharts(in.Listed)
	if err != nil {
		return Result{}, err
	}
	tried, explored := func() {}, func() {}
	if in.Progress != nil {
		tried, explored = in.Progress(len(own))
	}
	units := in.Job.Units()
	var all []chartResult
	err = in.Linter.WithUnitJudges(in.Job, func(newJudge func() stage.UnitJudge) (err error) {
		all, err = parallel.Try(ctx, own, func(own helm.OwnChart) (chartResult, error) {
			defer explored()
			hasUnit := slices.ContainsFunc(units, func(u *unit.Unit) bool { return u.IsChart && u.Name == own.Name })
			return work(&chart{OwnChart: own, ctx: ctx, judge: newJudge(), tried: tried, hasUnit: hasUnit})
		})
		return err
	})
	if err != nil {
		return Result{}, err
	}
	result := Result{Exploration: stage.Exploration{Summary: &finding.Exploration{}}, faults: map[string][]fault{}}
	for i, ofChart := range all {
		result.Summary.Add(ofChart.summary)
		result.faults[own[i].Name] = ofChart.faults
		for _, fault := range ofChart.faults {
			result.Findings = append(result.Findings, fault.toSettle())
		}
	}
	return result, nil
}
