// Package heap paces the garbage collector for a short run that makes much garbage and keeps little.
// Setting GOGC turns it off.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// The headroom is how much may be allocated between two collections of a small heap.
	minHeadroom = 64 << 20
	maxHeadroom = 128 << 20
	// minPercent is the growth between two collections of a large heap.
	minPercent = 50
	// startingHeap is what the runtime scales by the percentage before its first collection.
	startingHeap = 4 << 20
	// minLimit keeps the soft limit out of the way of a small heap.
	minLimit = 480 << 20
)

var pacing atomic.Bool

// Pace keeps the collector paced for the rest of the process.
// Without it, the runtime's own pacing returns after the first collection.
func Pace() { pacing.Store(true) }

// Unpace returns to the runtime's own pacing at once. That suits a server, whose size should follow what it keeps,
// and not how long it has run. It must be called before much is allocated.
func Unpace() {
	pacing.Store(false)
	debug.FreeOSMemory()
}

// The first collection is put off on import, since Kubernetes' packages would trigger three before main starts.
// This package is initialized before them as long as it imports only the standard library.
func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usersLimit := debug.SetMemoryLimit(-1)
	usualPercent := debug.SetGCPercent(minHeadroom * 100 / startingHeap)
	afterNextCollection(func() {
		if pacing.Load() {
			pace(usersLimit)
		} else {
			debug.SetGCPercent(usualPercent)
		}
	})
}

func afterNextCollection(do func()) {
	runtime.AddCleanup(new([4]*byte), func(struct{}) { do() }, struct{}{})
}

// pace sets when the next collection is due, and arranges to be called again after it.
func pace(usersLimit int64) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), startingHeap)
	headroom := min(max(3*live, minHeadroom), maxHeadroom)
	percent := max(minPercent, headroom*100/live)
	debug.SetGCPercent(int(percent))

	// On a busy machine the next call comes late, and the percentage meanwhile applies to a
	// larger live heap. A soft limit a quarter above the goal bounds how far that overshoots.
	goal := live + live*percent/100
	debug.SetMemoryLimit(min(max(goal+goal/4, minLimit), usersLimit))
	afterNextCollection(func() { pace(usersLimit) })
}
