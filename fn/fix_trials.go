package fn

import (
	"context"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage/fix"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
	"github.com/slipway-krm/slipway/internal/stage/settle"
)

// trials implements fix.Workspace.
type trials struct {
	*Workspace
	// ctx is that of the command, or of an editor's question, which comes after the first run.
	ctx context.Context
	// first and run are the input as it is, and its report.
	first *input
	run   fix.Run
	// maySpare allows the rest of a large fleet to stay unbuilt, until that is decided. hasSpared says that it does.
	maySpare, hasSpared bool
}

func (w *Workspace) newTrials(ctx context.Context) (*trials, error) {
	in, settled, err := w.judge(ctx, false)
	if err != nil {
		return nil, err
	}
	return w.trialsOf(ctx, in, settled), nil
}

func (w *Workspace) trialsOf(ctx context.Context, in *input, settled settle.Result) *trials {
	return &trials{Workspace: w, ctx: ctx, first: in, run: fix.Run{Result: settled, Units: in.units}}
}

func (t *trials) Identify(file string) string {
	if t.request.readsStdin() && file == t.first.listed.PathOf(files.Stdin) {
		return files.Stdin
	}
	return t.input.RealPath(file)
}

func (t *trials) Editable(file string) ([]byte, bool) {
	path := t.Identify(file)
	if path != files.Stdin && (!files.IsFile(t.input, path) || t.first.listed.Files.CheckWrite(file) != nil) {
		return nil, false
	}
	data, err := t.input.ReadNamed(path)
	return data, err == nil
}

// build gives the units of some paths as though some files had been changed.
func (t *trials) build(paths []string, options load.Options, changed []rewrite.File) (*input, error) {
	changes, err := rewrite.Changes(changed, t.Identify)
	if err != nil {
		return nil, err
	}
	return listAndBuild(t.ctx, t.input.With(changes), paths, options, toJudge)
}

func (t *trials) Build(changed []rewrite.File) ([]*unit.Unit, error) {
	built, err := t.build(t.request.Paths, t.first.listed.Options, changed)
	if err != nil {
		return nil, err
	}
	return built.units, nil
}

// Lint builds the input again. The previous and the existing objects stay as they were read.
func (t *trials) Lint(changed []rewrite.File) (fix.Run, error) {
	built, err := t.build(t.request.Paths, t.first.listed.Options, changed)
	if err != nil {
		return fix.Run{}, err
	}
	in := *t.first
	in.listed = built.listed
	in.units = built.units
	in.commented = built.commented
	in.progress = nil
	linter, _ := t.linter() // the first run has used it
	if len(in.explored.Findings) > 0 {
		if in.explored, err = in.explored.Repeat(t.ctx, in.toExplore(linter, in.existing)); err != nil {
			return fix.Run{}, err
		}
	}
	settled, err := in.lint(t.ctx, linter, false)
	return fix.Run{Result: settled, Units: in.units}, err
}
