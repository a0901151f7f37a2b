package fn

import (
	"context"
	"errors"
	"io"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/stage/fix"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
	"github.com/slipway-krm/slipway/lint"
)

// Fixed is the safe fixes for an input. No file changes until ReplaceFiles is called.
type Fixed struct {
	// Report is that of Lint, with the Fix of each finding that has one. Remaining is the report once those are made.
	Report, Remaining *lint.Report

	from      files.Files
	files     []rewrite.File
	fromStdin bool
	// untried is why no fix could be tried to the end. It may be nil.
	untried error
}

// Fix is Lint, and also tries the fixes that rules offer. If there are any, it builds and lints at least once more.
func Fix(config *Config, request Request) (*Fixed, error) {
	w, first, err := newWorkspace(config, request)
	if err != nil {
		return nil, err
	}
	return w.fixed(fix.Try(first, w), first), nil
}

// LintWithFixes gives the Report of Fix, unless that would take building a large fleet outside the paths.
// Then no finding has a Fix, and the summary counts those that may get one.
func LintWithFixes(config *Config, request Request) (*lint.Report, error) {
	w, first, err := newWorkspace(config, request)
	if err != nil {
		return nil, err
	}
	sparing := &sparingWorkspace{workspace: w}
	result := fix.Try(first, sparing)
	if !sparing.hasSpared {
		return w.fixed(result, first).Report, nil
	}
	report := reportOf(first.Result)
	report.Summary.MayBeFixable = len(result.Fixes)
	return report, nil
}

func (w *workspace) fixed(result fix.Result, first fix.Run) *Fixed {
	fixed := &Fixed{
		Report:    reportOf(first.Result),
		Remaining: reportOf(result.Remaining.Result),
		from:      w.first.listed.Files,
		files:     result.Files,
		fromStdin: w.request.readsStdin(),
		untried:   result.Untried,
	}
	for i, settledFix := range result.Fixes {
		fixed.Report.Findings[i].Fix = settledFix
	}
	fixed.Report.Summary.Fixable, fixed.Remaining.Summary.Fixed = len(result.Fixes), len(result.Fixes)
	return fixed
}

// WriteDiff writes the fixes as a unified diff, with secrets masked.
func (f *Fixed) WriteDiff(w io.Writer) error {
	for _, file := range f.files {
		if err := file.WriteDiff(w); err != nil {
			return err
		}
	}
	return f.untried
}

// ReplaceFiles writes the fixes to all their files, or to none. The context is heeded only while nothing has changed.
func (f *Fixed) ReplaceFiles(ctx context.Context) error {
	if f.fromStdin {
		return errors.New("stdin cannot be written back")
	}
	if f.untried != nil {
		return f.untried
	}
	return rewrite.Replace(ctx, f.from, f.files)
}

// workspace implements fix.Workspace.
type workspace struct {
	request Request
	files   files.Files
	linter  *lint.Linter
	first   *input
}

// newWorkspace lints the input as it is.
func newWorkspace(config *Config, request Request) (*workspace, fix.Run, error) {
	w := &workspace{request: request, files: files.Rereadable(files.Disk(request.Stdin))}
	var err error
	if w.first, err = request.readUnitsFrom(w.files, request.options(config, load.ToJudge)); err != nil {
		return nil, fix.Run{}, err
	}
	if err := request.readContext(w.first, config); err != nil {
		return nil, fix.Run{}, err
	}
	if w.linter, err = w.first.newLinter(config, request.OnlyNew); err != nil {
		return nil, fix.Run{}, err
	}
	settled, err := w.first.lint(w.linter, false)
	return w, fix.Run{Result: settled, Units: w.first.units}, err
}

func (w *workspace) Identify(file string) string {
	if w.request.readsStdin() && file == w.first.listed.PathOf(files.Stdin) {
		return files.Stdin
	}
	return w.files.RealPath(file)
}

func (w *workspace) Editable(file string) ([]byte, bool) {
	path := w.Identify(file)
	if path != files.Stdin && (!files.IsFile(w.files, path) || w.first.listed.Files.CheckWrite(file) != nil) {
		return nil, false
	}
	data, err := w.files.ReadNamed(path)
	return data, err == nil
}

func (w *workspace) filesWith(changed []rewrite.File) (_ files.Files, err error) {
	texts := map[string][]byte{}
	for _, file := range changed {
		if texts[w.Identify(file.Name())], err = file.Bytes(); err != nil {
			return nil, err
		}
	}
	return files.Changed(w.files, texts), nil
}

// Lint builds the input again. The previous and the existing objects stay as they were read.
func (w *workspace) Lint(changed []rewrite.File) (fix.Run, error) {
	from, err := w.filesWith(changed)
	if err != nil {
		return fix.Run{}, err
	}
	built, err := w.request.readUnitsFrom(from, w.first.listed.Options)
	if err != nil {
		return fix.Run{}, err
	}
	in := *w.first
	in.listed, in.units, in.commented, in.progress = built.listed, built.units, built.commented, nil
	settled, err := in.lint(w.linter, false)
	return fix.Run{Result: settled, Units: in.units}, err
}
