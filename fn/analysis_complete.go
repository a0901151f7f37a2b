package fn

import (
	"context"

	"github.com/slipway-krm/slipway/internal/stage/assist"
)

// Complete gives what may stand at the cursor. Its text may be newer than the analysis.
func (a *Analysis) Complete(ctx context.Context, at assist.Cursor) []assist.Completion { return nil }

// Hover explains the field at the cursor, or gives nil. Its text may be newer than the analysis.
func (a *Analysis) Hover(ctx context.Context, at assist.Cursor) *assist.Hover { return nil }
