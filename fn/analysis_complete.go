package fn

import (
	"context"
	"maps"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/stage/complete"
)

// Complete returns the completions at the cursor. The cursor's text may be newer than the analysis.
func (a *Analysis) Complete(ctx context.Context, at assist.Cursor) []assist.Completion {
	return complete.At(a.toComplete(ctx, at.File), at)
}

// Hover explains the field at the cursor, or returns nil. The cursor's text may be newer than the analysis.
func (a *Analysis) Hover(ctx context.Context, at assist.Cursor) *assist.Hover {
	return complete.Hover(a.toComplete(ctx, at.File), at)
}

func (a *Analysis) toComplete(ctx context.Context, file string) complete.Input {
	runWith := func(text []byte) complete.Run {
		// The build is not cancelled with the request: the next keystroke cancels this request, and needs the same run.
		edited := a.workspace.With(map[string][]byte{file: text})
		in, err := edited.readUnits(context.WithoutCancel(ctx), toJudge)
		if err != nil {
			return a.runOf(nil) // the next analysis reports it
		}
		return a.runOf(in.units)
	}
	return complete.Input{
		Run:     a.runOf(a.input.units),
		Files:   a.input.listed.Files,
		Catalog: a.input.catalog,
		RunWith: func(text, key []byte) complete.Run {
			texts := map[string]files.Change{}
			maps.Copy(texts, a.workspace.unsaved)
			texts[a.RealPath(file)] = files.Change{Data: key}
			return a.workspace.sideRuns.get(texts, func() complete.Run { return runWith(text) })
		},
	}
}

func (a *Analysis) runOf(units []*unit.Unit) complete.Run {
	linter, _ := a.workspace.linter() // the analysis would have failed on an error
	existing := a.input.existing
	kinds := func() stage.Kinds {
		return linter.Stage().Kinds(stage.Job{Clusters: unit.Clusters(units), Existing: existing, MoreRuns: true})
	}
	return complete.Run{Units: units, Kinds: sync.OnceValue(kinds)}
}
