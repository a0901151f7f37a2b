package fn

import (
	"context"

	"github.com/slipway-krm/slipway/lint"
)

// Show gives what the units of a file deploy, as Workspace.Show does.
func (a *Analysis) Show(ctx context.Context, file string) (*lint.Report, []byte, error) {
	return a.Report, nil, nil
}
