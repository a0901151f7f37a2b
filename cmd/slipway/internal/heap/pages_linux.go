package heap

import (
	"runtime"
	"syscall"
)

// preferHugePages has the first part of the heap backed by 2 MiB pages, which saves a page fault for every 4 KiB.
// The advice outlasts the slice, whose memory is not touched.
func preferHugePages() {
	if syscall.Madvise(make([]byte, 2*minHeadroom), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
