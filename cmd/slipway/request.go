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
)

// request checks the arguments and flags that say what the command reads, and returns them as a request.
func (s *session) request() (fn.Request, error) {
	if !s.Args().Present() && isTerminal(s.in) {
		const message = "name a file or a folder, as in: slipway %s ."
		return fn.Request{}, fmt.Errorf(message, s.Command.Name) //nolint:staticcheck // the dot is the folder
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
		Paths:             s.Args().Slice(),
		Stdin:             s.in,
		StdinName:         s.String("stdin-filename"),
		Omit:              []string{cmp.Or(s.String("config"), fn.ConfigName), s.String("report-file")},
		Base:              s.String("base"),
		OnlyNew:           s.Bool("only-new"),
		Units:             s.StringSlice("unit"),
		Release:           releaseOf(s.Context),
		Progress:          s.progress.count,
		ExploringProgress: s.progress.countCharts,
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

// prepare returns the configuration and the workspace of a command that reads paths.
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

func (s *session) readsStdin() bool {
	return !s.Args().Present() || slices.Contains(s.Args().Slice(), files.Stdin)
}

// splitAtCommas reads a list of files as Helm does.
func splitAtCommas(lists []string) (paths []string) {
	for _, list := range lists {
		paths = append(paths, strings.Split(list, ",")...)
	}
	return paths
}
