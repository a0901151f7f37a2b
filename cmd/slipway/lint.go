package main

import (
	"errors"
	"slices"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/files"
)

func (s *session) lint() error {
	switch readsStdin := !s.Args().Present() || slices.Contains(s.Args().Slice(), files.Stdin); {
	case s.Bool("diff") && !s.Bool("fix"):
		return errors.New("--diff shows what --fix would change, so give both; slipway diff shows what applying would change")
	case s.Bool("fix") && !s.Bool("diff") && readsStdin:
		return errors.New("--fix needs files or folders, since stdin cannot be written back; with --diff it shows the fixes")
	}
	_, workspace, err := s.prepare()
	if err != nil {
		return err
	}
	if s.Bool("fix") {
		return s.fix(workspace)
	}
	lint := workspace.Lint
	if s.showsFixes() {
		lint = workspace.LintWithFixes
	}
	report, err := lint(s.ctx())
	if err != nil {
		return err
	}
	return s.conclude(report, s.out, true)
}

// showsFixes is false for the formats that say nothing of fixes, which are spared the time of trying them.
func (s *session) showsFixes() bool {
	return !slices.Contains([]string{"short", "github", "junit", "markdown"}, s.options.Format)
}

func (s *session) fix(workspace *fn.Workspace) error {
	fixed, err := workspace.Fix(s.ctx())
	switch {
	case err != nil:
		return err
	case s.Bool("diff"):
		s.progress.stop()
		if err := fixed.WriteDiff(s.out); err != nil {
			return err
		}
		return s.conclude(fixed.Report, s.err, true)
	}
	ctx, stop := interruptible()
	defer stop()
	if err := fixed.ReplaceFiles(ctx); err != nil {
		return err
	}
	return s.conclude(fixed.Remaining, s.out, true)
}
