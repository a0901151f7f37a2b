package fn

import (
	"cmp"
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/aging"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint"
)

// Lint judges all that the request's paths deploy. It is short for making a Workspace and calling its Lint.
func Lint(config *Config, request Request) (*lint.Report, error) {
	return NewWorkspace(config, request).Lint(context.Background())
}

// Lint judges all that the request's paths deploy.
func (w *Workspace) Lint(ctx context.Context) (*lint.Report, error) {
	_, settled, err := w.judge(ctx, false)
	if err != nil {
		return nil, err
	}
	return reportOf(settled), nil
}

// Diff is Lint, and also says what applying would change.
func (w *Workspace) Diff(ctx context.Context) (*lint.Report, []lint.Change, error) {
	_, settled, err := w.judge(ctx, true)
	if err != nil {
		return nil, nil, err
	}
	return reportOf(settled), settled.Changes, nil
}

// judge runs the stages up to and including settle. If it succeeds, it lets both memos forget their old entries.
func (w *Workspace) judge(ctx context.Context, plan bool) (*input, settle.Result, error) {
	run := aging.Start()
	in, err := w.read(ctx, toJudge)
	if err != nil {
		return nil, settle.Result{}, err
	}
	linter, err := w.linter()
	if err != nil {
		return nil, settle.Result{}, err
	}
	if w.config.Lint.Explore && !w.config.Lint.Disabled && !plan {
		if err := w.explore(ctx, in, linter); err != nil {
			return nil, settle.Result{}, err
		}
	}
	if w.request.OnlyNew {
		if err := in.judgeBase(ctx, linter); err != nil {
			return nil, settle.Result{}, err
		}
	}
	settled, err := in.lint(ctx, linter, plan)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, settle.Result{}, err
	}
	w.memo.Sweep(run)
	linter.Stage().Sweep(run)
	return in, settled, nil
}

// lint runs the lint and settle stages.
func (in *input) lint(ctx context.Context, linter *runLinter, plan bool) (settle.Result, error) {
	if in.listedBefore != nil {
		in.units = worklist.MarkLostFiles(in.listed, in.units, in.listedBefore, in.previous)
	}
	job := in.job(unit.Clusters(in.units))
	job.Plan = plan
	judgement, err := in.judge(ctx, linter, job)
	if err != nil {
		return settle.Result{}, err
	}
	in.catalog = judgement.Catalog
	reviews, err := in.review(ctx)
	if err != nil {
		return settle.Result{}, err
	}
	judgement.Outcomes = append(judgement.Outcomes, reviews...)
	return in.settle(ctx, linter, judgement, worklist.Unchecked(in.listed, in.units))
}

// review runs the checks of the builds themselves, such as for unused values, as opposed to the objects they make.
func (in *input) review(ctx context.Context) (outcomes []stage.Outcome, _ error) {
	byUnit, err := unit.RunReviews(ctx, in.units)
	for i, findings := range byUnit {
		if len(findings) > 0 {
			outcomes = append(outcomes, stage.Outcome{Unit: in.units[i], Findings: findings})
		}
	}
	return outcomes, err
}

// job returns the lint stage's input, and starts counting its progress.
func (in *input) job(clusters []*unit.Cluster) stage.Job {
	job := stage.Job{Clusters: clusters, Existing: in.existing, Previous: in.previous, MoreRuns: in.listed.ForEditor}
	if in.progress != nil {
		total := 0
		for _, cluster := range clusters {
			total += len(cluster.Documents.Documents)
		}
		job.Done = in.progress(total)
	}
	return job
}

// settle runs the settle stage. others are the findings that belong to no judged object.
func (in *input) settle(
	ctx context.Context, linter *runLinter, judgement stage.Judgement, others []finding.Finding,
) (settle.Result, error) {
	return settle.Settle(ctx, in.toSettle(linter, judgement, others))
}

func (in *input) toSettle(linter *runLinter, judgement stage.Judgement, others []finding.Finding) settle.Input {
	return settle.Input{
		Units:       in.units,
		Unchosen:    in.unchosen,
		Judgement:   judgement,
		Exploration: in.explored.Exploration,
		Others:      slices.Concat(in.findings, others),
		Commented:   in.commented,
		Order:       in.listed.Order,
		Policy:      linter.Stage().Policy(),
		PolicyWith:  func(functions ...unit.Function) *stage.Policy { return in.policyWith(linter, functions...) },
		Baseline:    in.baseline,
		Excludes:    in.listed.Excludes,
		PassedOver:  in.listed.PassedOver(unit.ReadsOf(slices.Concat(in.units, in.unchosen))),
	}
}

func reportOf(settled settle.Result) *lint.Report {
	return &lint.Report{Findings: settled.Findings, Summary: settled.Summary, Failed: settled.Failed}
}

// sources returns the sources of all units, in the order of the input.
func (in *input) sources() (sources []*yamltext.Source) {
	for _, u := range in.units {
		sources = append(sources, u.Sources...)
	}
	order := unit.Order(in.listed.Order)
	slices.SortStableFunc(sources, func(a, b *yamltext.Source) int { return order.Of(a) - order.Of(b) })
	return sources
}
