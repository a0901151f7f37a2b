package heap

import (
	"runtime/debug"
	"testing"
	"unsafe"
)

// A Go release that places objects otherwise would leave the prepared pages unused.
func TestTheHeapGoesOnAtTheNextStep(t *testing.T) {
	if read("/gc/cycles/total:gc-cycles") > 0 {
		t.Skip("a collection has left holes in the heap, which the command does not have at its start")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	next := mapNextStep()
	mapped := read("/memory/classes/heap/released:bytes")
	object := make([]byte, smallRun)
	if at := uintptr(unsafe.Pointer(&object[0])); at < next || at > next+hugePage/2 {
		t.Errorf("the next object is at %#x, want it just behind %#x", at, next)
	}
	if mapped < smallRun {
		t.Errorf("%d unused bytes were mapped, want at least %d", mapped, smallRun)
	}
}
