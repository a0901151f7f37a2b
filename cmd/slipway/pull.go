package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/fn"
)

// pullFlags are the command's own flags, and the flags of lint that affect what the input names.
func pullFlags() []cli.Flag {
	own := []cli.Flag{
		boolFlag("dry-run", "list what would be fetched, and fetch nothing"),
		boolFlag("refresh", "also fetch what the cache has, since a range or a branch may have moved"),
	}
	shared := only(lintFlags(),
		"cache", "config", "exclude", "readable", "previous", "repository", "kubernetes-version",
	)
	return slices.Concat(own, judgingFlags(), shared)
}

func (s *session) pull() error {
	s.progress.stop() // each fetch gets a line instead
	_, workspace, err := s.prepare()
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	options := fn.PullOptions{DryRun: s.Bool("dry-run"), Refresh: s.Bool("refresh"), Progress: s.showFetch}
	pulled, err := workspace.Pull(ctx, options)
	if err != nil {
		return err
	}
	for _, name := range pulled.Broken {
		const format = "slipway: the unit %q has errors, and may name more to pull; slipway lint shows them\n"
		_, _ = fmt.Fprintf(s.err, format, name)
	}
	if options.DryRun {
		return s.listFetches(pulled)
	}
	const format = "%d pulled, %d already in the cache, %d failed\n"
	_, err = fmt.Fprintf(s.out, format, len(pulled.Fetched), pulled.Cached, len(pulled.Failures))
	return errors.Join(append(pulled.Failures, err)...)
}

func (s *session) showFetch(done, total int, item string, failed bool) {
	outcome := "pulled"
	if failed {
		outcome = "failed"
	}
	_, _ = fmt.Fprintf(s.err, "[%d/%d] %s %s\n", done, total, outcome, printable(item))
}

// listFetches writes one item a line to stdout, for scripts. The summary goes to stderr.
func (s *session) listFetches(pulled fn.Pulled) error {
	for _, item := range pulled.Fetched {
		if _, err := fmt.Fprintln(s.out, printable(item)); err != nil {
			return err
		}
	}
	_, _ = fmt.Fprintf(s.err, "%d to pull, %d already in the cache\n", len(pulled.Fetched), pulled.Cached)
	return nil
}
