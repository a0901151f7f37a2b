package fn

import (
	"context"

	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/lint"
)

// Analysis is a report with the units that it is about, which an editor can ask further. It is safe for concurrent use.
type Analysis struct {
	Report *lint.Report

	workspace *Workspace
	input     *input
	settled   settle.Result
}

// Analyze is Lint for an editor.
func (w *Workspace) Analyze(ctx context.Context) (*Analysis, error) {
	in, settled, err := w.judge(ctx, false)
	if err != nil {
		return nil, err
	}
	return &Analysis{Report: reportOf(settled), workspace: w, input: in, settled: settled}, nil
}

// Text gives one of the files that the analysis names, as it was judged.
func (a *Analysis) Text(file string) ([]byte, error) { return a.input.listed.Files.Read(file) }
