package heap

import (
	"runtime"
	"syscall"
	"unsafe"
)

const (
	hugePage = 2 << 20
	// growthStep is the multiple in which the runtime maps more heap.
	growthStep = 4 << 20
	// smallRun is about what it takes to lint a hundred objects.
	smallRun = 3 << 20
	// madvPopulateWrite has the kernel supply pages before their first use. It changes no byte.
	madvPopulateWrite = 23
)

// prepareNextPages spares a small run most of its page faults, without the collection that
// preferHugePages costs. Another core asks for the pages while this one reads flags and files.
func prepareNextPages() {
	next := mapNextStep()
	// The advice takes in the skipped step too, which a larger run uses after its first collection.
	advise((next-growthStep)&^(hugePage-1), 3*growthStep, syscall.MADV_HUGEPAGE)
	go advise(next, smallRun, madvPopulateWrite)
}

// mapNextStep returns the address at which the heap goes on, with a whole step mapped from there.
// A slice of just over one step makes the runtime map two. Its memory is skipped and not touched.
func mapNextStep() uintptr {
	skipped := make([]byte, growthStep+1)
	return uintptr(unsafe.Pointer(&skipped[growthStep]))
}

// advise ignores a kernel's refusal, which only loses the gain.
func advise(start, size, advice uintptr) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, size, advice)
}

// preferHugePages has the next part of the heap backed by 2 MiB pages, which saves a
// page fault for every 4 KiB. The advice outlasts the slice, whose memory is not touched.
func preferHugePages(size int) {
	if syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
