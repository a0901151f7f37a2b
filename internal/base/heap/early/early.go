// Package early puts off the first garbage collection as soon as it is imported, and allocates
// nothing. That cannot wait for heap.Pace, since Kubernetes' packages would set off three
// collections before main starts. Only the command imports it, so embedders keep their own setting.
package early

import (
	"os"
	"runtime/debug"

	"github.com/slipway-krm/slipway/internal/base/heap"
)

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(heap.FirstPercent)
	}
}
