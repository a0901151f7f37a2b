package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/suggest"
)

// request names what the command reads.
func (s *session) request() (fn.Request, error) {
	if !s.Args().Present() && isTerminal(s.in) {
		return fn.Request{}, fmt.Errorf("name a file or a folder, as in: slipway %s .", s.Command.Name) //nolint:staticcheck // the dot is the folder
	}
	if s.IsSet("base") && s.IsSet("previous") {
		return fn.Request{}, errors.New("give either --base or --previous, not both")
	}
	// An unset variable in a script must not pass for "there is no previous state".
	if s.IsSet("base") && s.String("base") == "" {
		return fn.Request{}, errors.New("--base is empty")
	}
	return s.requestOfFlags(), nil
}

func (s *session) requestOfFlags() fn.Request {
	return fn.Request{
		Paths: s.Args().Slice(), Stdin: s.in, StdinName: s.String("stdin-filename"),
		Progress: s.progress.count, ExploringProgress: s.progress.countCharts,
		Base: s.String("base"), OnlyNew: s.Bool("only-new"), Units: s.StringSlice("unit"),
		Release: releaseOf(s.Context),
		Omit:    []string{cmp.Or(s.String("config"), fn.ConfigName), s.String("report-file")},
	}
}

func releaseOf(c *cli.Context) fn.ReleaseOptions {
	return fn.ReleaseOptions{
		Name:      c.String("release-name"),
		Namespace: c.String("namespace"),
		Values:    splitAtCommas(c.StringSlice("values")),
		Set:       c.StringSlice("set"),
	}
}

// prepare gives the settings and the workspace of a command that reads paths.
func (s *session) prepare() (*fn.Config, *fn.Workspace, error) {
	config, err := configure(s.Context)
	if err != nil {
		return nil, nil, err
	}
	request, err := s.request()
	if err != nil {
		return nil, nil, err
	}
	workspace := fn.NewWorkspace(config, request)
	return config, workspace, s.reportFile.checkBuilds(s.ctx(), workspace)
}

func (s *session) ctx() context.Context { return s.Context.Context }

func (s *session) diff() error {
	if err := suggest.OneOf("diff's output", s.options.Format, "text", "json", "markdown"); err != nil {
		return err
	}
	config, workspace, err := s.prepare()
	if err != nil {
		return err
	}
	if len(config.Lint.Previous) == 0 && !s.IsSet("base") {
		return errors.New("diff needs --previous PATH, an earlier render or the output of kubectl get -o yaml, or --base REVISION")
	}
	report, changes, err := workspace.Diff(s.ctx())
	if err != nil {
		return err
	}
	s.plan, s.changes, s.options.OnlyChanges = true, changes, s.Bool("only-changes")
	return s.conclude(report, s.out, true)
}

func (s *session) render() error {
	if s.Bool("in-place") && (!s.Args().Present() || slices.Contains(s.Args().Slice(), files.Stdin)) {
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

func (s *session) print(rendered *fn.Rendered) error {
	if err := s.conclude(rendered.Report, s.err, false); err != nil {
		return err
	}
	return rendered.WriteText(s.out)
}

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

// splitAtCommas reads a list of files as Helm does.
func splitAtCommas(lists []string) (paths []string) {
	for _, list := range lists {
		paths = append(paths, strings.Split(list, ",")...)
	}
	return paths
}
