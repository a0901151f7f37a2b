package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/slipway-krm/slipway/fn"
)

func (s *session) render() error {
	if s.Bool("in-place") && s.readsStdin() {
		return errors.New("--in-place needs files or folders; stdin cannot be written back")
	}
	_, workspace, err := s.prepare()
	if err != nil {
		return err
	}
	if s.Bool("in-place") || s.Bool("diff") {
		return s.renderFiles(workspace)
	}
	rendered, err := workspace.Render(s.ctx())
	if err != nil {
		return err
	}
	return s.print(rendered)
}

// print writes the findings to stderr and, unless they fail the run, the rendered objects to stdout.
func (s *session) print(rendered *fn.Rendered) error {
	if err := s.conclude(rendered.Report, s.err, false); err != nil {
		return err
	}
	return rendered.WriteText(s.out)
}

// renderFiles runs render with --in-place or --diff.
func (s *session) renderFiles(workspace *fn.Workspace) error {
	rendered, err := workspace.RenderFiles(s.ctx())
	if err == nil {
		err = s.conclude(rendered.Report, s.err, false)
	}
	if err == nil && s.Bool("diff") {
		err = rendered.WriteDiff(s.out)
	}
	if err != nil || !s.Bool("in-place") {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	return s.replaceFiles(ctx, rendered)
}

// replaceFiles writes the rendered files. It counts fn.ErrSealed as findings, since the report has named the cause.
func (s *session) replaceFiles(ctx context.Context, rendered *fn.Rendered) error {
	err := rendered.ReplaceFiles(ctx)
	if !errors.Is(err, fn.ErrSealed) {
		return err
	}
	_, _ = fmt.Fprintln(s.err, "slipway:", err)
	return errFindings
}
