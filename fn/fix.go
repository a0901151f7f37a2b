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

// Fixed holds the safe fixes for an input. No file changes until ReplaceFiles is called.
type Fixed struct {
	// Report is what Lint reports, with Fix set on each finding that has a safe fix.
	Report *lint.Report
	// Remaining is the report once the fixes are applied.
	Remaining *lint.Report

	from      files.Files
	files     []rewrite.File
	fromStdin bool
	// untried is the reason why the fixes could not be tried to the end. It may be nil.
	untried error
}

// Fix is Lint, and also tries the fixes that rules offer. To try them, it builds and lints again what they touch.
func (w *Workspace) Fix(ctx context.Context) (*Fixed, error) {
	fw, err := w.newFixWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	return fw.fixed(fix.Try(fw.run, fw)), ctx.Err()
}

// LintWithFixes returns the same Report as Fix, unless trying the fixes would mean building a large fleet outside
// the paths. In that case no finding has a Fix, and the summary counts the findings that may get one.
func (w *Workspace) LintWithFixes(ctx context.Context) (*lint.Report, error) {
	fw, err := w.newFixWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	fw.maySkipFleet = true
	result := fix.Try(fw.run, fw)
	if !fw.skipsFleet {
		return fw.fixed(result).Report, ctx.Err()
	}
	report := reportOf(fw.run.Result)
	report.Summary.MayBeFixable = len(result.Fixes)
	return report, ctx.Err()
}

func (fw *fixWorkspace) fixed(result fix.Result) *Fixed {
	fixed := &Fixed{
		Report:    reportOf(fw.run.Result),
		Remaining: reportOf(result.Remaining.Result),
		from:      fw.first.listed.Files,
		files:     result.Files,
		fromStdin: fw.request.readsStdin(),
		untried:   result.Untried,
	}
	for i, settledFix := range result.Fixes {
		fixed.Report.Findings[i].Fix = settledFix
	}
	fixed.Report.Summary.Fixable = len(result.Fixes)
	fixed.Remaining.Summary.Fixed = len(result.Fixes)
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

// ReplaceFiles writes the fixes to all their files, or to none. Cancelling works only until the first file changes.
func (f *Fixed) ReplaceFiles(ctx context.Context) error {
	if f.fromStdin {
		return errors.New("stdin cannot be written back")
	}
	if f.untried != nil {
		return f.untried
	}
	return rewrite.Replace(ctx, f.from, f.files)
}
