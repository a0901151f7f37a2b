package files

import "time"

// stamp is the metadata that shows a change of a file or a folder. It is zero if the path does not exist.
type stamp struct {
	isFolder bool
	size     int64
	inode    uint64
	mode     uint32
	// changed is the time of the last change, in nanoseconds.
	changed int64
}

// isTrustedAt reports whether any change after now must give another stamp.
// Two changes within one tick of the clock may give the same stamp.
func (s stamp) isTrustedAt(now time.Time) bool {
	changed := time.Unix(0, s.changed)
	tick := 50 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second // some file systems count no finer
	}
	return now.Sub(changed) > tick
}

// mayHaveSameContent is false if the stamps alone prove that the content differs.
func (s stamp) mayHaveSameContent(other stamp) bool {
	return s.mode == other.mode && (s.isFolder || s.size == other.size)
}
