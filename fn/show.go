package fn

import (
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

// Show gives what the request's units deploy as a YAML stream, as built and without secrets.
// It does not lint. The report says what could not be read or built, and fails if that is for an error.
func (w *Workspace) Show(ctx context.Context) (*lint.Report, []byte, error) {
	if err := w.checkDefinitions(); err != nil {
		return nil, nil, err
	}
	in, err := w.readChosen(ctx)
	if err != nil {
		return nil, nil, err
	}
	// No setting for linting can make a unit that fails to build pass, or one that builds fail.
	linter, err := newLinter(&Config{Lint: lint.Config{
		KubernetesVersion: w.config.Lint.KubernetesVersion,
		FailOn:            w.config.Lint.FailOn,
		FailOnEmpty:       w.config.Lint.FailOnEmpty,
		Readable:          w.config.Lint.Readable,
		Rules:             map[string]lint.Severity{finding.DuplicateKey.Name: lint.Warning},
	}})
	if err != nil {
		return nil, nil, err
	}
	in.units = parallel.Map(show.Deployed(in.units), show.WithGaps)
	stream, err := show.Units(ctx, in.units, unit.SecretsOf(slices.Concat(in.units, in.unchosen)))
	if err != nil {
		return nil, nil, err
	}
	in.commented = nil // their faults are the linter's to report
	judgement := stage.Judgement{Outcomes: stream.Outcomes, Counts: stage.Counts{Objects: stream.Objects}}
	settled, err := in.settle(ctx, linter, judgement, w.ofChosen(in, worklist.Unchecked(in.listed, in.units)))
	settled.Failed = settled.Failed || slices.ContainsFunc(in.units, show.HasFailed)
	return reportOf(settled), stream.Text, err
}

// checkDefinitions refuses the paths of CRDs that a chart's rendering would pass over in silence.
func (w *Workspace) checkDefinitions() error {
	for _, path := range w.config.Lint.Existing {
		if _, err := w.existing.Stat(path); err != nil && path != files.Stdin {
			return fmt.Errorf("existing: %w", err)
		}
	}
	_, err := w.linter()
	return err
}
