package fn

import (
	"context"
	"fmt"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/exploring"
)

// explore runs the explore stage. If only new findings are wanted, it also finds out which of them the base has too.
func (w *Workspace) explore(ctx context.Context, in *input, linter *runLinter) (err error) {
	current := in.toExplore(linter, in.existing)
	current.Progress = w.request.ExploringProgress
	if in.explored, err = exploring.Explore(ctx, current); err != nil {
		return err
	}
	if !w.request.OnlyNew || in.base == nil || len(in.explored.Findings) == 0 {
		return nil
	}
	if in.base.explored, err = in.explored.InBase(ctx, in.base.toExplore(linter, in.existing)); err != nil {
		return fmt.Errorf("base: %w", err)
	}
	return nil
}

func (in *input) toExplore(linter *runLinter, existing []*unit.Unit) exploring.Input {
	job := stage.Job{Clusters: unit.Clusters(in.units), Existing: existing}
	return exploring.Input{Listed: in.listed, Linter: linter.Stage(), Job: job}
}
