package main

import (
	"errors"

	"github.com/slipway-krm/slipway/internal/base/suggest"
)

func (s *session) diff() error {
	if err := suggest.OneOf("diff's output", s.options.Format, "text", "json", "markdown"); err != nil {
		return err
	}
	config, workspace, err := s.prepare()
	if err != nil {
		return err
	}
	if len(config.Lint.Previous) == 0 && !s.IsSet("base") {
		return errors.New("diff needs --previous PATH, an earlier render or the output of kubectl get -o yaml, " +
			"or --base REVISION")
	}
	report, changes, err := workspace.Diff(s.ctx())
	if err != nil {
		return err
	}
	s.plan = true
	s.changes = changes
	s.options.OnlyChanges = s.Bool("only-changes")
	return s.conclude(report, s.out, true)
}
