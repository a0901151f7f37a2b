package fn

import (
	"context"
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/pull"
)

// PullOptions say what Pull does.
type PullOptions struct {
	// DryRun fetches nothing. Refresh also fetches what the cache has, since a range or a branch may have moved.
	DryRun, Refresh bool
	// Progress is told of each fetch that has ended, one at a time. It may be nil.
	Progress func(done, total int, item string, failed bool)
}

// Pulled says what Pull did.
type Pulled struct {
	// Fetched describes each chart and repository that was fetched, or would be in a dry run.
	Fetched []string
	// Cached counts those that the cache had already.
	Cached int
	// Broken names the units with errors that stop their builds, and that may so name more than was found.
	Broken []string
	// Failures has an error for each that could not be fetched.
	Failures []error
}

// Pull puts the charts and the remote bases that the request's paths name into the cache, and those of their
// previous state. It runs helm and git, and is the only command that starts a program or uses the network.
func (w *Workspace) Pull(ctx context.Context, options PullOptions) (Pulled, error) {
	config, pulled := w.config, cache.In(w.config.Lint.Cache)
	if config.Lint.Cache != "" { // the default cache is the user's own, wherever its links lead
		for _, shelf := range pulled.Shelves() {
			if err := files.CheckOutput(w.request.Paths, shelf); err != nil {
				return Pulled{}, fmt.Errorf("cache: %w", err)
			}
		}
	}
	withoutExisting := *config
	withoutExisting.Lint.Existing = nil
	build := func() ([]*unit.Unit, error) {
		w = w.Reload() // the round before has added to the cache
		w.config = &withoutExisting
		in, err := w.read(ctx, toJudge)
		if err != nil {
			return nil, err
		}
		return slices.Concat(in.units, in.previous), nil
	}
	result, err := pull.Run(ctx, pull.Job{
		Cache: pulled, Build: build,
		DryRun: options.DryRun, Refresh: options.Refresh, Progress: options.Progress,
	})
	return Pulled(result), err
}
