package fn

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/show"
	"github.com/slipway-krm/slipway/lint"
)

// Show returns the objects that the request's units deploy as a YAML stream, as built and without secrets.
// It does not lint. The report says what could not be read or built, and fails if the cause is an error.
func (w *Workspace) Show(ctx context.Context) (*lint.Report, []byte, error) {
	linter, err := w.linterForShow()
	if err != nil {
		return nil, nil, err
	}
	in, err := w.readChosen(ctx)
	if err != nil {
		return nil, nil, err
	}
	return in.show(ctx, linter)
}

// show runs instead of the lint stage. It modifies the input, to keep only the findings that explain gaps.
func (in *input) show(ctx context.Context, linter *runLinter) (*lint.Report, []byte, error) {
	in.units = parallel.Map(unit.Deployed(in.units), show.WithoutAdvice)
	in.commented = nil // faulty ignore comments are for the linter to report
	stream, err := show.Write(ctx, show.Input{Units: in.units, Unchosen: in.unchosen, Catalog: linter.Catalog()})
	if err != nil {
		return nil, nil, err
	}
	judgement := stage.Judgement{
		Outcomes: append(stream.Outcomes, show.Explain(in.units, in.unchosen)...),
		Counts:   stream.Counts,
	}
	settled, err := in.settle(ctx, linter, judgement, in.ofChosen(worklist.Unchecked(in.listed, in.units)))
	settled.Failed = settled.Failed || slices.ContainsFunc(in.units, show.HasFailed)
	return reportOf(settled), stream.Text, err
}

// linterForShow ignores the user's severities, which must not make a failed build pass, or a sound one fail.
func (w *Workspace) linterForShow() (*runLinter, error) {
	settings := w.config.Lint
	for _, path := range settings.Existing { // only charts read these, and they would skip an absent one
		if _, err := w.existing.Stat(path); err != nil && path != files.Stdin {
			return nil, fmt.Errorf("existing: %w", err)
		}
	}
	forced := lint.Config{
		FailOn: cmp.Or(settings.FailOn, "error"),
		Rules:  map[string]lint.Severity{finding.DuplicateKey.Name: lint.Warning},
	}
	settings.Rules = nil
	settings.Overrides = nil
	settings.Disabled = false
	// A function's configuration may still say which of its findings fail the build, but cannot change those two.
	force := func(own *lint.Config) { *own = own.With(forced) }
	return newLinter(&Config{Lint: settings.With(forced), Flags: force})
}
