// Package fn has Slipway's configuration, the ResourceList protocol, and the one
// pipeline that every way of running it goes through:
//
//	load, units, render, lint, settle, fix
//
// Each stage returns a value, and none calls another. Package lint/report writes the result.
package fn

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/render"
)

// Lint judges all that the request's paths deploy.
func Lint(config *Config, request Request) (*lint.Report, error) {
	report, _, err := judge(config, request, false)
	return report, err
}

// Diff is Lint, and also says what applying would change.
func Diff(config *Config, request Request) (*lint.Report, []lint.Change, error) {
	return judge(config, request, true)
}

func judge(config *Config, request Request, plan bool) (*lint.Report, []lint.Change, error) {
	in, err := request.read(config, load.ToJudge)
	if err != nil {
		return nil, nil, err
	}
	linter, err := in.newLinter(config, request.OnlyNew && !plan)
	if err != nil {
		return nil, nil, err
	}
	settled, err := in.lint(linter, plan)
	if err != nil {
		return nil, nil, err
	}
	return reportOf(settled), settled.Changes, nil
}

// newLinter also judges the base, if its findings are to be left out.
func (in *input) newLinter(config *Config, onlyNew bool) (*lint.Linter, error) {
	linter, err := newLinter(config.Lint)
	if err == nil && onlyNew {
		err = in.judgeBase(linter)
	}
	return linter, err
}

// lint runs the lint and settle stages.
func (in *input) lint(linter *lint.Linter, plan bool) (settle.Result, error) {
	if in.listedBefore != nil {
		in.units = plain.MarkLostFiles(in.listed, in.units, in.listedBefore, in.previous)
	}
	job := in.job(unit.Clusters(in.units))
	job.Plan = plan
	judgement, err := linter.Stage().Judge(context.TODO(), job)
	if err != nil {
		return settle.Result{}, err
	}
	return in.settle(linter, judgement, worklist.Unchecked(in.listed, in.units)), nil
}

// Render builds what the request's paths deploy, renders it, and lints the result.
func Render(config *Config, request Request) (*Rendered, error) {
	in, err := request.read(config, load.ToPrint)
	if err != nil {
		return nil, err
	}
	return in.render(request.Release.forCharts(config, in.listed))
}

// RenderFiles is Render for the files as they were typed, so that the result can be written back to them.
func RenderFiles(config *Config, request Request) (*Rendered, error) {
	in, err := request.read(config, load.ToEdit)
	if err != nil {
		return nil, err
	}
	if in.overlays, err = newOverlayEdit(in, request.Paths, config); err != nil {
		return nil, err
	}
	return in.render(config)
}

// render takes all units as one cluster, since they go into one output.
func (in *input) render(config *Config) (*Rendered, error) {
	settings := config.Lint
	// A bad name is left for the renderer, which refuses it under its own setting.
	if len(validation.IsDNS1123Label(config.Render.Namespace)) == 0 {
		settings.DefaultNamespace = config.Render.Namespace
	}
	linter, err := newLinter(settings)
	if err != nil {
		return nil, err
	}
	catalog := linter.Catalog()
	catalog.AddCRDs(unit.CRDs(slices.Concat(in.previous, in.existing))...)
	renderer, err := render.New(config.Render, catalog)
	if err != nil {
		return nil, err
	}
	unrendered := unit.Together(in.units...).Documents
	rendering, err := renderer.Start(unrendered)
	if err != nil {
		return nil, err
	}
	if in.overlays != nil {
		return in.overlays.finish(config, linter, renderer.Start, unrendered, rendering)
	}
	judgement, err := linter.Stage().Judge(context.TODO(), in.job([]*unit.Cluster{{Units: in.units, Documents: rendering.Documents}}))
	if err != nil {
		return nil, err
	}
	pieces, findings := rendering.Finish()
	validator := isValidator(config, unrendered)
	settled := in.settle(linter, judgement, config.located(findings, validator))
	if err := missingFrom(in.units); err != nil && !settled.Failed {
		return nil, err
	}
	return &Rendered{Report: reportOf(settled), from: in.listed.Files, sources: in.sources(), pieces: pieces, validator: validator}, nil
}

// missingFrom refuses an output that lacks a whole unit, even if the rule that says why is turned off.
func missingFrom(units []*unit.Unit) error {
	for _, u := range units {
		if u.Missing == unit.TheBuild {
			cause := u.Gaps()[0]
			return fmt.Errorf("%s: %s", cause.Site().File, cause.Message())
		}
	}
	return nil
}

// newLinter leaves out the paths that the load stage has read already.
func newLinter(settings lint.Config) (*lint.Linter, error) {
	settings.Existing, settings.Previous = nil, nil
	return lint.New(settings)
}

func (in *input) job(clusters []*unit.Cluster) stage.Job {
	job := stage.Job{Clusters: clusters, Existing: in.existing, Previous: in.previous}
	if in.progress != nil {
		total := 0
		for _, cluster := range clusters {
			total += len(cluster.Documents.Documents)
		}
		job.Done = in.progress(total)
	}
	return job
}

func (in *input) settle(linter *lint.Linter, judgement stage.Judgement, others []finding.Finding) settle.Result {
	return settle.Settle(in.toSettle(linter, judgement, others))
}

func (in *input) toSettle(linter *lint.Linter, judgement stage.Judgement, others []finding.Finding) settle.Input {
	return settle.Input{
		Units: in.units, Judgement: judgement, Others: slices.Concat(in.findings, others), Policy: linter.Stage().Policy(),
		Commented: in.commented, Baseline: in.baseline, Excludes: in.listed.Excludes, PassedOver: in.listed.PassedOver(),
	}
}

func reportOf(settled settle.Result) *lint.Report {
	return &lint.Report{Findings: settled.Findings, Summary: settled.Summary, Failed: settled.Failed}
}

func (in *input) sources() (sources []*yamltext.Source) {
	for _, u := range in.units {
		sources = append(sources, u.Sources...)
	}
	slices.SortStableFunc(sources, func(a, b *yamltext.Source) int { return a.Order - b.Order })
	return sources
}
