package heap

import (
	"runtime"
	"syscall"
	"unsafe"
)

const (
	// growthStep is the multiple in which the runtime maps more heap.
	growthStep = 4 << 20
	// smallRun is about what it takes to lint a hundred objects.
	smallRun = 3 << 20
	// madvPopulateWrite has the kernel supply pages before their first use. It changes no byte.
	// Linux has it since 5.14, and package syscall lacks it.
	madvPopulateWrite = 23
)

// prepareNextPages spares a small run most of its page faults, without the collection that
// preferHugePages costs. Another core asks for the pages while this one reads flags and files.
func prepareNextPages() {
	next := mapNextStep()
	// The step before next is included, since a larger run uses it after its first collection.
	advise(next-growthStep, next+2*growthStep, syscall.MADV_HUGEPAGE)
	go advise(next, next+smallRun, madvPopulateWrite)
}

// mapNextStep has the runtime map at least about a step of unused heap, and returns where that begins.
// It allocates just over one step and never touches it, so the runtime maps two. New objects
// go there only until the first collection, which leaves holes to fill.
func mapNextStep() uintptr {
	skipped := make([]byte, growthStep+1)
	return uintptr(unsafe.Pointer(&skipped[growthStep]))
}

// advise ignores a kernel's refusal, which only loses the gain.
func advise(start, end, advice uintptr) {
	start -= start % uintptr(syscall.Getpagesize())
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, advice)
}

// preferHugePages has the next part of the heap backed by 2 MiB pages, which saves a
// page fault for every 4 KiB. The advice outlasts the slice, whose memory is not touched.
func preferHugePages(size int) {
	if syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
