// Package parallel spreads independent work over the cores.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for 0 to n-1, in any order, and returns when all are done.
// A panic in work is raised again in the caller.
func Each(n int, work func(i int)) {
	var (
		next     atomic.Int64
		workers  sync.WaitGroup
		panicked atomic.Pointer[any]
	)
	drain := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	if n <= 1 {
		drain()
		return
	}
	drainSafely := func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicked.Store(&cause)
			}
		}()
		drain()
	}
	// The caller works too, which saves starting a goroutine and growing its stack.
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(drainSafely)
	}
	drainSafely()
	workers.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}

// Do runs the functions in parallel, and returns when all are done.
func Do(works ...func()) { Each(len(works), func(i int) { works[i]() }) }

// Map is like Each, for work that has a result. The results keep the inputs' order.
func Map[In, Out any](inputs []In, work func(In) Out) []Out {
	results := make([]Out, len(inputs))
	Each(len(inputs), func(i int) { results[i] = work(inputs[i]) })
	return results
}

// Try is like Map, for work that can fail. It returns the error of the earliest input that failed.
// Once the context has ended, it starts no more work and returns the context's error.
func Try[In, Out any](ctx context.Context, inputs []In, work func(In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(inputs))
	errs := make([]error, len(inputs))
	Each(len(inputs), func(i int) {
		if ctx.Err() == nil {
			results[i], errs[i] = work(inputs[i])
		}
	})
	return results, cmp.Or(ctx.Err(), cmp.Or(errs...))
}
