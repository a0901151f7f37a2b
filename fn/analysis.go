package fn

import (
	"context"

	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/lint"
)

// Analysis is a report together with its units, so that it can answer an editor's requests.
// It is safe for concurrent use.
type Analysis struct {
	Report *lint.Report

	workspace *Workspace
	input     *input
	settled   settle.Result
	actions   actionCache
}

// Analyze is Lint for an editor.
func (w *Workspace) Analyze(ctx context.Context) (*Analysis, error) {
	w = new(*w)
	w.forEditor = true
	in, settled, err := w.judge(ctx, false)
	if err != nil {
		return nil, err
	}
	if err := settled.Link(ctx, in.listed.CanOpen); err != nil {
		return nil, err
	}
	return &Analysis{Report: reportOf(settled), workspace: w, input: in, settled: settled}, nil
}

// Text returns a file's content as it was judged, in UTF-8. It is empty if the file cannot be read.
func (a *Analysis) Text(file string) []byte {
	source, err := snapshot.Source(a.input.listed.Files, file)
	if err != nil {
		return nil
	}
	return source.Text
}

// RealPath returns the absolute path of a file, with all links followed.
func (a *Analysis) RealPath(file string) string { return a.workspace.input.RealPath(file) }

// Reads reports whether a file was read or looked for to build the units.
func (a *Analysis) Reads(file string) bool { return a.input.reader.HasAskedFor(a.RealPath(file)) }
