package main

import (
	"errors"
	"slices"

	"github.com/slipway-krm/slipway/fn"
)

func (s *session) lint() error {
	switch {
	case s.Bool("diff") && !s.Bool("fix"):
		return errors.New("--diff shows what --fix would change, so give both; " +
			"slipway diff shows what applying would change")
	case s.Bool("fix") && !s.Bool("diff") && s.readsStdin():
		return errors.New("--fix needs files or folders, since stdin cannot be written back; " +
			"with --diff it shows the fixes")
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

// showsFixes reports whether the output format mentions fixes. If it does not, no time is spent on trying them.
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
