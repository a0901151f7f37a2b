package files

import "time"

// stamp is what the system tells of a file or a folder without opening it. It is zero if there is none.
type stamp struct {
	isFolder bool
	size     int64
	inode    uint64
	mode     uint32
	// changed is the time of the last change, in nanoseconds.
	changed int64
}

// isSettledAt reports whether any change after some time gives another stamp. Two within one tick of the clock do not.
func (s stamp) isSettledAt(now time.Time) bool {
	changed, tick := time.Unix(0, s.changed), 50*time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second // some file systems count no finer
	}
	return now.Sub(changed) > tick
}

// mayHoldTheSame is false if the stamps alone show that the content is another.
func (s stamp) mayHoldTheSame(other stamp) bool {
	return s.mode == other.mode && (s.isFolder || s.size == other.size)
}
