// Package heap paces the garbage collector for a short run that makes much
// garbage and keeps little. It does nothing until Pace is called. GOGC turns it off.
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
	leastHeadroom, mostHeadroom = 64 << 20, 128 << 20
	// mostBudget bounds the size to which a heap may grow although little of it is live.
	mostBudget = 384 << 20
	// mostGrowth bounds the budget in multiples of the live heap. A percentage may outlast
	// the next collection, and a high one would overshoot by far if the live heap has grown.
	mostGrowth = 4
	// leastPercent is the growth between two collections of a large one.
	leastPercent = 50
	// startingHeap is what the runtime scales by the percentage before its first collection.
	startingHeap = 4 << 20
	// worthHugePages is the request from which huge pages repay the collection that they cost.
	worthHugePages = 384 << 10
)

var (
	pacing         atomic.Bool
	wanted, budget atomic.Uint64
	// usersLimit is what GOMEMLIMIT asks for, or the largest number.
	usersLimit atomic.Int64
)

// FirstPercent gives the starting heap the least headroom.
const FirstPercent = leastHeadroom * 100 / startingHeap

// Pace takes over the collector for the rest of the process. Call it once, first in main.
func Pace() {
	if os.Getenv("GOGC") == "" {
		usersLimit.Store(debug.SetMemoryLimit(-1))
		pacing.Store(true)
		prepareNextPages()
		afterEachCollection(setGoal)
	}
}

// Need is the memory that some work takes, in multiples of its input's size.
type Need struct {
	// Garbage is the headroom that it wants. Peak is the heap that it may use from the start, since it needs about as much at its end.
	Garbage, Peak int
}

// Allow asks for more headroom, so that a large input takes fewer collections. Call it before the work starts.
func Allow(inputSize int, need Need) {
	bytes := inputSize * need.Garbage
	if !pacing.Load() || bytes < worthHugePages || uint64(bytes) <= wanted.Load() {
		return
	}
	wanted.Store(uint64(bytes))
	budget.Store(uint64(min(inputSize*need.Peak, mostBudget)))
	// After a collection the pages would be used ones, which take long to clear.
	if read("/gc/cycles/total:gc-cycles") == 0 {
		debug.SetGCPercent(-1) // Reserving the pages must not set off a second collection.
		preferHugePages(2 * leastHeadroom)
	}
	setGoal()
}

func read(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func afterEachCollection(do func()) {
	runtime.AddCleanup(new([4]*byte), func(struct{}) {
		do()
		afterEachCollection(do)
	}, struct{}{})
}

// setGoal says when the next collection is due.
func setGoal() {
	live := max(read("/gc/heap/live:bytes"), startingHeap)
	headroom := min(max(wanted.Load(), leastHeadroom), mostHeadroom)
	headroom = max(live+headroom, min(budget.Load(), mostGrowth*live)) - live
	percent := max(leastPercent, headroom*100/live)
	debug.SetGCPercent(int(percent))

	// On a busy machine the next call comes late, and the percentage meanwhile applies to a
	// larger live heap. A soft limit a quarter above the goal bounds how far that overshoots.
	goal := max(live+live*percent/100, mostBudget)
	debug.SetMemoryLimit(min(int64(goal+goal/4), usersLimit.Load()))
}
