package fn

import (
	"bytes"
	"maps"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/stage/complete"
)

// maxSideRuns is the most that one request may need: a run to find its kind, and one to find its chart.
const maxSideRuns = 2

// sideRuns caches the latest builds of repaired text for one state of the disk.
// Completion needs them when half-typed text has broken a build, and an editor asks at each keystroke.
type sideRuns struct {
	mutex  sync.Mutex
	latest []sideRun
}

type sideRun struct {
	// texts are the unsaved texts that the run is valid for.
	texts  map[string]files.Change
	result func() complete.Run
}

// get returns the cached run for the texts, or else calls build. A second caller waits for the first.
func (s *sideRuns) get(texts map[string]files.Change, build func() complete.Run) complete.Run {
	isValid := func(run sideRun) bool {
		return maps.EqualFunc(run.texts, texts, func(a, b files.Change) bool { return bytes.Equal(a.Data, b.Data) })
	}
	run := sideRun{texts, sync.OnceValue(build)}
	s.mutex.Lock()
	if i := slices.IndexFunc(s.latest, isValid); i >= 0 {
		run = s.latest[i]
		s.latest = slices.Delete(s.latest, i, i+1)
	} else if len(s.latest) == maxSideRuns {
		s.latest = slices.Delete(s.latest, 0, 1)
	}
	s.latest = append(s.latest, run)
	s.mutex.Unlock()
	return run.result()
}
