package heap

import (
	"runtime"
	"syscall"
)

// preferHugePages has the next part of the heap backed by 2 MiB pages, which saves a
// page fault for every 4 KiB. The advice outlasts the slice, whose memory is not touched.
func preferHugePages(size int) {
	if syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
