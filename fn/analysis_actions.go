package fn

import (
	"context"

	"github.com/slipway-krm/slipway/internal/stage/assist"
)

// Actions gives what can be done about one of the findings, by its index in the report.
func (a *Analysis) Actions(ctx context.Context, index int) ([]assist.Action, error) { return nil, nil }
