// Package aging decides what a memo forgets when a run has finished.
//
// Each edit replaces a few entries, and those are soon worthless. But a file that is broken for a moment puts all below
// it out of use, and those are needed again once it is mended. So a memo keeps three groups of entries: those that the
// run has used, those that the run before had used, and one more group that fell out of use together.
package aging

import "sync/atomic"

// clock counts the runs that have started. It is the process's, so that a run need not announce itself to each memo.
var clock atomic.Int64

// Run tells the uses since a run's start from earlier ones.
type Run int64

// Start begins a run. One that is cancelled needs no end.
func Start() Run { return Run(clock.Add(1)) }

// Age is part of a memo's entry, and is guarded by the same lock.
type Age struct {
	lastUse Run
	// wasNeeded says that a finished run has used the entry, and idle counts those that have finished without it since.
	wasNeeded bool
	idle      int
}

// Use notes that the entry was made or asked for.
func (a *Age) Use() { a.lastUse = Run(clock.Load()) }

// Finish takes all the entries of a memo, and gives the test for those that it should forget.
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
	spared := worthiest(sizes)
	return func(a *Age) bool { return !a.wasNeeded || a.idle > 1 && a.idle != spared }
}

// worthiest takes the sizes of the groups by their idle runs, and chooses the older one that is largest for its age.
func worthiest(sizes map[int]int) (chosen int) {
	var most float64
	for idle, size := range sizes {
		worth := float64(size) / float64(idle)
		if idle > 1 && (worth > most || worth == most && idle < chosen) {
			chosen, most = idle, worth
		}
	}
	return chosen
}
