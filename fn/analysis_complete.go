package fn

import (
	"context"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/stage/complete"
)

// Complete gives what may stand at the cursor. Its text may be newer than the analysis.
func (a *Analysis) Complete(ctx context.Context, at assist.Cursor) []assist.Completion {
	return complete.At(a.toComplete(ctx, at.File), at)
}

// Hover explains the field at the cursor, or gives nil. Its text may be newer than the analysis.
func (a *Analysis) Hover(ctx context.Context, at assist.Cursor) *assist.Hover {
	return complete.Hover(a.toComplete(ctx, at.File), at)
}

func (a *Analysis) toComplete(ctx context.Context, file string) complete.Input {
	return complete.Input{
		Files:   a.input.listed.Files,
		Units:   a.input.units,
		Catalog: a.input.catalog,
		UnitsWith: func(text []byte) []*unit.Unit {
			in, err := a.workspace.With(map[string][]byte{file: text}).readUnits(ctx, toJudge)
			if err != nil {
				return nil // the next analysis reports it
			}
			return in.units
		},
	}
}
