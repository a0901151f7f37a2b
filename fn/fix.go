package fn

import (
	"context"
	"errors"
	"io"

	"github.com/slipway-krm/slipway/internal/base/files"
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

// Fix is Lint, and also tries the fixes that rules offer. If there are any, it builds and lints again what they touch.
func (w *Workspace) Fix(ctx context.Context) (*Fixed, error) {
	t, err := w.newTrials(ctx)
	if err != nil {
		return nil, err
	}
	return t.fixed(fix.Try(t.run, t)), ctx.Err()
}

// LintWithFixes gives the Report of Fix, unless that would take building a large fleet outside the paths.
// Then no finding has a Fix, and the summary counts those that may get one.
func (w *Workspace) LintWithFixes(ctx context.Context) (*lint.Report, error) {
	t, err := w.newTrials(ctx)
	if err != nil {
		return nil, err
	}
	t.maySpare = true
	result := fix.Try(t.run, t)
	if !t.hasSpared {
		return t.fixed(result).Report, ctx.Err()
	}
	report := reportOf(t.run.Result)
	report.Summary.MayBeFixable = len(result.Fixes)
	return report, ctx.Err()
}

func (t *trials) fixed(result fix.Result) *Fixed {
	fixed := &Fixed{
		Report:    reportOf(t.run.Result),
		Remaining: reportOf(result.Remaining.Result),
		from:      t.first.listed.Files,
		files:     result.Files,
		fromStdin: t.request.readsStdin(),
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
