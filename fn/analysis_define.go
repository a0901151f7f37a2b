package fn

import (
	"context"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/assist"
)

// Definitions gives what the text at the cursor refers to.
func (a *Analysis) Definitions(ctx context.Context, at assist.Cursor) []finding.Location { return nil }
