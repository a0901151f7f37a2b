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

type (
	// PullOptions say what Pull does.
	PullOptions = pull.Options
	// Pulled says what Pull did.
	Pulled = pull.Result
)

// Pull fetches into the cache the charts, sources, bases and files that the request's paths name, now or in their
// previous state. It runs helm and git, and is the only command that starts a program or uses the network.
func (w *Workspace) Pull(ctx context.Context, options PullOptions) (Pulled, error) {
	config := w.config
	pulled := cache.In(config.Lint.Cache)
	if config.Lint.Cache != "" { // the default cache is the user's own, wherever its links lead
		for _, folder := range pulled.EntryFolders() {
			if err := files.CheckOutput(w.request.Paths, folder); err != nil {
				return Pulled{}, fmt.Errorf("cache: %w", err)
			}
		}
	}
	withoutExisting := *config
	withoutExisting.Lint.Existing = nil
	build := func() ([]*unit.Unit, error) {
		w = w.Reload() // the round before has added to the cache
		in, err := w.readUnits(ctx, toJudge)
		if err != nil {
			return nil, err
		}
		err = w.readContext(ctx, in, &withoutExisting)
		return slices.Concat(in.units, in.previous), err
	}
	return pull.Run(ctx, pull.Job{Cache: pulled, Build: build, Options: options})
}
