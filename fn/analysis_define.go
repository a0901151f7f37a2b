package fn

import (
	"context"
	"sync"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/stage/define"
)

// Definitions returns what the text at the cursor refers to. A result with a zero range means a whole file.
func (a *Analysis) Definitions(ctx context.Context, at assist.Cursor) []finding.FileRange {
	type definitions struct{}
	run, err := load.Once(a.input.listed, definitions{}, a.toDefine)
	if err != nil {
		return nil // the analysis would have failed on this error
	}
	return run.At(ctx, at)
}

func (a *Analysis) toDefine() (define.Run, error) {
	linter, err := a.workspace.linter()
	job := stage.Job{Clusters: unit.Clusters(a.input.units), Existing: a.input.existing}
	return define.Run{
		Input:    a.input.listed,
		Units:    a.input.units,
		Clusters: job.Clusters,
		Finder:   sync.OnceValue(func() stage.Finder { return linter.Stage().Finder(job, a.input.catalog) }),
	}, err
}
