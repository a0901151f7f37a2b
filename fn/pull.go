package fn

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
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
// previous state. It runs helm and git, and is the only function here that starts a program or uses the network.
func Pull(ctx context.Context, config *Config, request Request, options PullOptions) (Pulled, error) {
	// The input is built again after each round of fetches, and a stream can be read only once.
	var piped []byte
	if request.Stdin != nil && (request.readsStdin() || slices.Contains(config.Lint.Previous, files.Stdin)) {
		var err error
		if piped, err = io.ReadAll(io.LimitReader(request.Stdin, files.MaxInput+1)); err != nil {
			return Pulled{}, fmt.Errorf("cannot read stdin: %w", err)
		}
	}
	reading := request.options(config, load.ToJudge)
	if config.Lint.Cache != "" { // the default cache is the user's own, wherever its links lead
		for _, shelf := range reading.Cache.Shelves() {
			if err := files.CheckOutput(request.Paths, shelf); err != nil {
				return Pulled{}, fmt.Errorf("cache: %w", err)
			}
		}
	}
	withoutExisting := *config
	withoutExisting.Lint.Existing = nil
	build := func() ([]*unit.Unit, error) {
		request.Stdin = bytes.NewReader(piped)
		in, err := request.readUnits(reading)
		if err != nil {
			return nil, err
		}
		err = request.readContext(in, &withoutExisting)
		return slices.Concat(in.units, in.previous), err
	}
	result, err := pull.Run(ctx, pull.Job{
		Cache: reading.Cache, Build: build,
		DryRun: options.DryRun, Refresh: options.Refresh, Progress: options.Progress,
	})
	return Pulled(result), err
}
