// Package aging decides what a memo forgets when a run has finished.
//
// Each edit replaces a few entries, and the old ones are soon worthless. But a file that is broken for a moment
// leaves many entries unused, and they are needed again once it is fixed. So a memo keeps three groups of entries:
// those used by this run, those used by the previous run, and one older group that fell out of use together.
package aging

import "sync/atomic"

// clock counts the runs that have started. It is global, so that a run need not announce itself to each memo.
var clock atomic.Int64

// Run is the clock's value at the start of a run. It separates that run's uses from earlier ones.
type Run int64

// Start begins a run. A cancelled run need not be finished.
func Start() Run { return Run(clock.Add(1)) }

// Age records the use of one entry of a memo. The memo's lock guards it.
type Age struct {
	lastUse Run
	// wasNeeded is set once a finished run has used the entry.
	wasNeeded bool
	// idle counts the runs that have finished since the last such use.
	idle int
}

// Use notes that the entry was made or asked for.
func (a *Age) Use() { a.lastUse = Run(clock.Load()) }

// Finish updates the ages of all the entries of a memo, and returns a test for the entries to forget.
func (r Run) Finish(ages []*Age) (isExpired func(*Age) bool) {
	sizes := map[int]int{}
	for _, a := range ages {
		switch {
		case a.lastUse >= r:
			a.wasNeeded = true
			a.idle = 0
		case a.wasNeeded:
			a.idle++
			sizes[a.idle]++
		}
	}
	spared := groupToKeep(sizes)
	return func(a *Age) bool { return !a.wasNeeded || a.idle > 1 && a.idle != spared }
}

// groupToKeep chooses the older group to keep: the one that is largest for its age. A group is identified by its
// number of idle runs, and sizes maps that to its number of entries.
func groupToKeep(sizes map[int]int) (chosen int) {
	var bestWorth float64
	for idle, size := range sizes {
		worth := float64(size) / float64(idle)
		if idle > 1 && (worth > bestWorth || worth == bestWorth && idle < chosen) {
			chosen, bestWorth = idle, worth
		}
	}
	return chosen
}
