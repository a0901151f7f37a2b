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

// fixWorkspace implements fix.Workspace: it builds and lints a workspace again with fixes applied.
type fixWorkspace struct {
	*Workspace
	// ctx is the context of the command, or of an editor's request, which comes after the first run.
	ctx context.Context
	// first is the input without any fix, and run is its result.
	first *input
	run   fix.Run
	// maySkipFleet allows the rest of a large fleet to stay unbuilt. It is cleared once that has been decided.
	maySkipFleet bool
	// skipsFleet is set if the rest of the fleet stays unbuilt.
	skipsFleet bool
}

func (w *Workspace) newFixWorkspace(ctx context.Context) (*fixWorkspace, error) {
	in, settled, err := w.judge(ctx, false)
	if err != nil {
		return nil, err
	}
	return w.fixWorkspaceOf(ctx, in, settled), nil
}

func (w *Workspace) fixWorkspaceOf(ctx context.Context, in *input, settled settle.Result) *fixWorkspace {
	return &fixWorkspace{Workspace: w, ctx: ctx, first: in, run: fix.Run{Result: settled, Units: in.units}}
}

func (fw *fixWorkspace) Identify(file string) string {
	if fw.request.readsStdin() && file == fw.first.listed.PathOf(files.Stdin) {
		return files.Stdin
	}
	return fw.input.RealPath(file)
}

func (fw *fixWorkspace) Editable(file string) ([]byte, bool) {
	path := fw.Identify(file)
	if path != files.Stdin && (!files.IsFile(fw.input, path) || fw.first.listed.Files.CheckWrite(file) != nil) {
		return nil, false
	}
	data, err := fw.input.ReadNamed(path)
	return data, err == nil
}

// build returns the units of some paths as though some files had been changed.
func (fw *fixWorkspace) build(paths []string, options load.Options, changed []rewrite.File) (*input, error) {
	changes, err := rewrite.Changes(changed, fw.Identify)
	if err != nil {
		return nil, err
	}
	return listAndBuild(fw.ctx, fw.input.With(changes), paths, options, toJudge)
}

func (fw *fixWorkspace) Build(changed []rewrite.File) ([]*unit.Unit, error) {
	built, err := fw.build(fw.request.Paths, fw.first.listed.Options, changed)
	if err != nil {
		return nil, err
	}
	return built.units, nil
}

// Lint builds the input again. The previous and the existing objects stay as they were read.
func (fw *fixWorkspace) Lint(changed []rewrite.File) (fix.Run, error) {
	built, err := fw.build(fw.request.Paths, fw.first.listed.Options, changed)
	if err != nil {
		return fix.Run{}, err
	}
	in := *fw.first
	in.listed = built.listed
	in.units = built.units
	in.commented = built.commented
	in.progress = nil
	linter, _ := fw.linter() // the first run would have failed on an error
	if len(in.explored.Findings) > 0 {
		if in.explored, err = in.explored.Repeat(fw.ctx, in.toExplore(linter, in.existing)); err != nil {
			return fix.Run{}, err
		}
	}
	settled, err := in.lint(fw.ctx, linter, false)
	return fix.Run{Result: settled, Units: in.units}, err
}
