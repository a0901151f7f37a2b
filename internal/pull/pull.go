// Package pull fills the cache. It runs the user's helm and git, so that credentials, proxies and certificates are theirs,
// and downloads artifacts and files itself. No other code starts a program or uses the network, and only slipway pull calls it.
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

// fetchesAtOnce does not follow the number of cores, since a fetch mostly waits.
const fetchesAtOnce = 8

// maxFetchTime ends a fetch from a server that sends a little at a time for ever.
const maxFetchTime = 30 * time.Minute

// Job is one run of slipway pull.
type Job struct {
	Cache cache.Cache
	// Build makes the units anew, from the cache as it is by then.
	Build func() ([]*unit.Unit, error)
	Options
}

// Options are the user's.
type Options struct {
	// DryRun fetches nothing. Refresh also fetches what the cache has, since a range or a branch may have moved.
	DryRun, Refresh bool
	// Progress is told of each fetch that has ended, one at a time. The total grows as more is found. It may be nil.
	Progress func(done, total int, item string, failed bool)
}

// Result says what a job did.
type Result struct {
	// Fetched has what was fetched, or would be in a dry run.
	Fetched []string
	// Cached counts what was there already.
	Cached int
	// Broken names the units whose builds failed. They may need more than was fetched.
	Broken []string
	// Failures has an error for each item that could not be fetched.
	Failures []error
}

// run is a job under way.
type run struct {
	Job
	result Result
	helm   helm
	seen   map[cache.Item]bool

	// counting guards done and the calls of Progress.
	counting    sync.Mutex
	done, total int
}

// Run builds the units and fetches what they want, until that names nothing new. One failed fetch stops no other.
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
		r.result.Broken = brokenOf(units)
		fetched := r.fetchAll(ctx, r.newWants(units))
		if ctx.Err() != nil {
			return r.result, errors.New("interrupted; the cache keeps what was fetched in full")
		}
		if fetched == 0 || r.DryRun {
			return r.result, nil
		}
	}
}

func brokenOf(units []*unit.Unit) (names []string) {
	for _, u := range units {
		if u.Missing != unit.Nothing && len(finding.Errors(u.Findings)) > 0 {
			names = append(names, u.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// newWants lists what has to be fetched of the items that no earlier round has seen.
func (r *run) newWants(units []*unit.Unit) (items []cache.Item) {
	disk := files.Disk(nil)
	for _, u := range units {
		for _, item := range u.Wants {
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

// firstChoice is an item without the file that it may turn out to be.
func firstChoice(item cache.Item) cache.Item {
	item.OrFile = ""
	return item
}

// fetchAll returns how many of the items it fetched.
func (r *run) fetchAll(ctx context.Context, items []cache.Item) (fetched int) {
	got, errs := slices.Clone(items), make([]error, len(items))
	if !r.DryRun {
		r.total += len(items)
		slots := make(chan struct{}, fetchesAtOnce)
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
			delete(r.seen, firstChoice(item)) // other URLs that start alike get their turn in the next round
		}
		r.result.Fetched = append(r.result.Fetched, got[i].String())
		fetched++
	}
	return fetched
}

// isDamaged is false for an entry that another pull has just made, which a run may be reading.
func (r *run) isDamaged(item cache.Item) bool {
	if _, err := os.Lstat(r.Cache.PathOf(item)); err != nil {
		return false
	}
	_, whole := r.Cache.Lookup(files.Disk(nil), item)
	return !whole
}

// fetch gives the item, or the file that it has turned out to be.
func (r *run) fetch(ctx context.Context, item cache.Item) (cache.Item, error) {
	if ctx.Err() != nil {
		return item, ctx.Err()
	}
	err := r.store(ctx, item)
	if file := cache.File(item.OrFile); err != nil && item.OrFile != "" {
		if fileErr := r.store(ctx, file); fileErr != nil {
			err = fmt.Errorf("%w; and as a file: %w", err, fileErr)
		} else {
			item, err = file, nil
		}
	}
	r.counting.Lock()
	defer r.counting.Unlock()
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
