package fn

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/stage/show"
	"github.com/slipway-krm/slipway/lint"
)

// Show gives what the request's units deploy as a YAML stream, as built and without secrets.
// It does not lint. The report says what could not be read or built, and fails if that is for an error.
func (w *Workspace) Show(ctx context.Context) (*lint.Report, []byte, error) {
	linter, err := w.linterForShow()
	if err != nil {
		return nil, nil, err
	}
	in, err := w.readChosen(ctx)
	if err != nil {
		return nil, nil, err
	}
	in.units = parallel.Map(show.Deployed(in.units), show.WithGaps)
	stream, err := show.Write(ctx, show.Input{Units: in.units, Unchosen: in.unchosen, Catalog: linter.Catalog()})
	if err != nil {
		return nil, nil, err
	}
	judgement := stage.Judgement{Outcomes: stream.Outcomes, Counts: stage.Counts{Objects: stream.Objects}}
	toSettle := in.toSettle(linter, judgement, w.ofChosen(in, worklist.Unchecked(in.listed, in.units)))
	toSettle.Commented = nil // their faults are for linting
	settled, err := settle.Settle(ctx, toSettle)
	settled.Failed = settled.Failed || slices.ContainsFunc(in.units, show.HasFailed)
	return reportOf(settled), stream.Text, err
}

// linterForShow has no severities of the user's, which must not make a failed build pass, or a sound one fail.
func (w *Workspace) linterForShow() (*runLinter, error) {
	settings := w.config.Lint
	for _, path := range settings.Existing { // only charts read these, and would pass over an absent one
		if _, err := w.existing.Stat(path); err != nil && path != files.Stdin {
			return nil, fmt.Errorf("existing: %w", err)
		}
	}
	settings.Rules = map[string]lint.Severity{finding.DuplicateKey.Name: lint.Warning}
	settings.Overrides, settings.Disabled = nil, false
	// A listed configuration only says which of its function's findings fail the build.
	overListed := func(own *lint.Config) {
		*own = own.With(lint.Config{FailOn: cmp.Or(settings.FailOn, "error"), Rules: settings.Rules})
	}
	return newLinter(&Config{Lint: settings, Flags: overListed})
}
