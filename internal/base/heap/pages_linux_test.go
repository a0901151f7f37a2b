package heap

import (
	"math"
	"runtime/debug"
	"testing"
	"unsafe"
)

var heapIsUsed bool

// A Go release that places objects differently would leave the prepared pages unused.
func TestTheHeapGoesOnAtTheNextStep(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
	if heapIsUsed || read("/gc/cycles/total:gc-cycles") > 0 {
		t.Skip("this needs a heap without holes, as the command has at its start")
	}
	heapIsUsed = true

	next := mapNextStep()
	if unused := read("/memory/classes/heap/released:bytes"); unused < smallRun {
		t.Errorf("%d unused bytes are mapped, want at least %d", unused, smallRun)
	}
	object := make([]byte, smallRun)
	if at := uintptr(unsafe.Pointer(&object[0])); at < next || at > next+smallRun/3 {
		t.Errorf("the next object is at %#x, want it just after %#x", at, next)
	}
}
