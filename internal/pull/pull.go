// Package pull fills the cache. It runs the user's helm and git, so that their credentials, proxies and
// certificates apply, and it downloads artifacts and files itself.
//
// No other package starts a program or uses the network, and only slipway pull calls this one.
package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// maxConcurrentFetches does not depend on the number of cores, since a fetch mostly waits.
const maxConcurrentFetches = 8

// maxFetchTime ends a fetch from a server that keeps sending a little at a time.
const maxFetchTime = 30 * time.Minute

// Job is one run of slipway pull.
type Job struct {
	Cache cache.Cache
	// Build builds the units again, from the cache as it is at that moment.
	Build func() ([]*unit.Unit, error)
	Options
}

// Options are what the user chooses.
type Options struct {
	// DryRun fetches nothing.
	DryRun bool
	// Refresh also fetches what is already cached, since a version range or a branch may have moved.
	Refresh bool
	// Progress is called after each fetch, never concurrently. The total grows as more is found. It may be nil.
	Progress func(done, total int, item string, failed bool)
}

// Result says what a job did.
type Result struct {
	// Fetched lists the items that were fetched, or would be in a dry run.
	Fetched []string
	// Cached counts the items that were already in the cache.
	Cached int
	// Broken names the units whose builds failed. They may need more than was fetched.
	Broken []string
	// Failures has an error for each item that could not be fetched.
	Failures []error
}

// run is the state of a job in progress.
type run struct {
	Job
	result Result
	helm   helm
	seen   map[cache.Item]bool

	// progressMutex guards done and the calls of Progress.
	progressMutex sync.Mutex
	done, total   int
}

// Run builds the units and fetches what they need, and repeats that until they need nothing new.
// A failed fetch does not stop the others.
func Run(ctx context.Context, job Job) (Result, error) {
	if job.Cache.Folder() == "" {
		return Result{}, errors.New("this user has no cache folder; name one with --cache")
	}
	r := &run{Job: job, seen: map[cache.Item]bool{}}
	for {
		units, err := r.Build()
		if err != nil {
			return r.result, err
		}
		r.result.Broken = brokenUnits(units)
		fetched := r.fetchAll(ctx, r.itemsToFetch(units))
		if ctx.Err() != nil {
			return r.result, errors.New("interrupted; the cache keeps what was fetched in full")
		}
		if fetched == 0 || r.DryRun {
			return r.result, nil
		}
	}
}

func brokenUnits(units []*unit.Unit) (names []string) {
	for _, u := range units {
		if u.Missing != unit.Nothing && len(finding.Errors(u.Findings)) > 0 {
			names = append(names, u.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// itemsToFetch lists the items that have to be fetched, leaving out those that an earlier round has seen.
func (r *run) itemsToFetch(units []*unit.Unit) (items []cache.Item) {
	disk := files.Disk(nil)
	for _, u := range units {
		for _, item := range u.RemoteItems {
			if r.seen[firstChoice(item)] {
				continue
			}
			r.seen[firstChoice(item)] = true
			if _, pulled := r.Cache.Lookup(disk, item); pulled && !r.Refresh {
				r.result.Cached++
			} else {
				items = append(items, item)
			}
		}
	}
	slices.SortStableFunc(items, func(a, b cache.Item) int { return cmp.Compare(a.String(), b.String()) })
	return items
}

// firstChoice returns an item without its fallback, the URL that is tried as a file if the item cannot be fetched.
func firstChoice(item cache.Item) cache.Item {
	item.OrFile = ""
	return item
}

// fetchAll fetches the items concurrently, and returns how many succeeded.
func (r *run) fetchAll(ctx context.Context, items []cache.Item) (fetched int) {
	got := slices.Clone(items)
	errs := make([]error, len(items))
	if !r.DryRun {
		r.total += len(items)
		slots := make(chan struct{}, maxConcurrentFetches)
		var fetches sync.WaitGroup
		for i, item := range items {
			slots <- struct{}{}
			fetches.Go(func() {
				got[i], errs[i] = r.fetch(ctx, item)
				<-slots
			})
		}
		fetches.Wait()
	}
	for i, item := range items {
		if errs[i] != nil {
			r.result.Failures = append(r.result.Failures, fmt.Errorf("cannot pull %s: %w", item, errs[i]))
			continue
		}
		if got[i] != item {
			r.seen[got[i]] = true
			delete(r.seen, firstChoice(item)) // the next round tries other URLs with the same first choice
		}
		r.result.Fetched = append(r.result.Fetched, got[i].String())
		fetched++
	}
	return fetched
}

// isDamaged reports whether an item's entry exists but is not valid. An entry that another
// pull has just made is valid, and must not be replaced: a run may be reading it.
func (r *run) isDamaged(item cache.Item) bool {
	if _, err := os.Lstat(r.Cache.PathOf(item)); err != nil {
		return false
	}
	_, isValid := r.Cache.Lookup(files.Disk(nil), item)
	return !isValid
}

// fetch stores an item or else its fallback file, and returns whichever it stored.
func (r *run) fetch(ctx context.Context, item cache.Item) (cache.Item, error) {
	if ctx.Err() != nil {
		return item, ctx.Err()
	}
	err := r.store(ctx, item)
	if file := cache.File(item.OrFile); err != nil && item.OrFile != "" {
		if fileErr := r.store(ctx, file); fileErr != nil {
			err = fmt.Errorf("%w; and as a file: %w", err, fileErr)
		} else {
			item = file
			err = nil
		}
	}
	r.progressMutex.Lock()
	defer r.progressMutex.Unlock()
	r.done++
	if r.Progress != nil && ctx.Err() == nil {
		r.Progress(r.done, r.total, item.String(), err != nil)
	}
	return item, err
}

func (r *run) store(ctx context.Context, item cache.Item) error {
	fill := map[cache.Kind]func(context.Context, cache.Item, string) error{
		cache.HelmChart:     r.helm.fetchChart,
		cache.GitRepository: fetchRepository,
		cache.OCIArtifact:   fetchArtifact,
		cache.SingleFile:    fetchFile,
	}[item.Kind]
	ctx, cancel := context.WithTimeout(ctx, maxFetchTime)
	defer cancel()
	replace := r.Refresh || r.isDamaged(item)
	err := store(r.Cache.PathOf(item), replace, func(folder string) error { return fill(ctx, item, folder) })
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("it has not arrived after %.0f minutes", maxFetchTime.Minutes())
	}
	return err
}
