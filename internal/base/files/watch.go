package files

import (
	"fmt"
	"maps"
	"path/filepath"
	"sync"
	"time"
)

// Watch remembers what the system has answered, for a process that reads the same files again and again.
// It is safe for concurrent use, and the zero Watch is ready. Callers must not change what its files return.
//
// Each answer is kept with the file or folder whose stamp changes with it. For a content or a listing that is the
// path itself. For a link's target, a path's type or its absence it is the folder above.
type Watch struct {
	// Only Sweep holds the lock alone.
	mutex sync.RWMutex
	// paths has a *watched for each path.
	paths sync.Map
	// resolvedByFolder has a *resolved for each working folder. It is cleared whenever an answer may be forgotten.
	resolvedByFolder sync.Map
}

// watched is a file or a folder, with the answers that depend on it.
type watched struct {
	mutex sync.Mutex
	// stamp is taken before the answers, so that a change in between is noticed.
	stamp     stamp
	isSettled bool
	answers   map[query]*answer
}

// query is a system call on a path.
type query struct{ call, path string }

type answer struct {
	value any
	err   error
	// holds asks the system again.
	holds func() bool
	// isUsed says that it has been asked for since the last Sweep.
	isUsed bool
}

// call is one sort of question to the system.
type call[Value any] struct {
	name  string
	do    func(path string) (Value, error)
	equal func(a, b Value) bool
	// dependsOn gives the path whose stamp changes with the answer. If it is nil, that is the path itself.
	dependsOn func(path string) string
}

// in gives the answer that a watch has, or else the system's. The watch may be nil.
func (c call[Value]) in(w *Watch, path string) (Value, error) {
	if w == nil {
		return c.do(path)
	}
	w.mutex.RLock()
	defer w.mutex.RUnlock()
	source := path
	if c.dependsOn != nil {
		source = c.dependsOn(path)
	}
	at := w.at(source)
	at.mutex.Lock()
	defer at.mutex.Unlock()
	if at.answers == nil {
		at.answers = map[query]*answer{}
		at.restamp(source)
	}
	known := at.answers[query{c.name, path}]
	if known == nil {
		known = c.ask(path)
		at.answers[query{c.name, path}] = known
	}
	known.isUsed = true
	return known.value.(result[Value]).value, known.err
}

// result lets an answer hold a nil interface too.
type result[Value any] struct{ value Value }

func (c call[Value]) ask(path string) *answer {
	was, failure := c.do(path)
	holds := func() bool {
		is, err := c.do(path)
		return fmt.Sprint(err) == fmt.Sprint(failure) && (err != nil || c.equal(was, is))
	}
	return &answer{value: result[Value]{was}, err: failure, holds: holds}
}

func (w *Watch) at(path string) *watched {
	at, found := w.paths.Load(path)
	if !found {
		at, _ = w.paths.LoadOrStore(path, &watched{})
	}
	return at.(*watched)
}

func (at *watched) restamp(path string) {
	now := time.Now()
	at.stamp = stampOf(path)
	at.isSettled = at.stamp.isSettledAt(now)
}

// Refresh forgets the answers that no longer hold, and reports whether there were any.
// It opens only what has another stamp, or had changed just before it was stamped.
func (w *Watch) Refresh() (hasChanged bool) {
	w.mutex.RLock()
	defer w.mutex.RUnlock()
	for path, at := range w.paths.Range {
		hasChanged = at.(*watched).refresh(path.(string)) || hasChanged
	}
	if hasChanged {
		w.resolvedByFolder.Clear()
	}
	return hasChanged
}

func (at *watched) refresh(path string) (hasChanged bool) {
	at.mutex.Lock()
	defer at.mutex.Unlock()
	before, wasSettled, count := at.stamp, at.isSettled, len(at.answers)
	at.restamp(path)
	if at.stamp == before && wasSettled {
		return false
	}
	// A file may have become a pipe, or huge, and must then not be read.
	mayHold := at.stamp.mayHoldTheSame(before)
	maps.DeleteFunc(at.answers, func(_ query, known *answer) bool { return !mayHold || !known.holds() })
	return len(at.answers) < count
}

// Sweep forgets the answers that nobody has asked for since the last Sweep.
func (w *Watch) Sweep() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.resolvedByFolder.Clear()
	for path, at := range w.paths.Range {
		answers := at.(*watched).answers
		maps.DeleteFunc(answers, func(_ query, known *answer) bool { return !known.isUsed })
		for _, known := range answers {
			known.isUsed = false
		}
		if len(answers) == 0 {
			w.paths.Delete(path)
		}
	}
}

// Concerns reports whether some path has led to a real path, or a folder above that has been listed.
func (w *Watch) Concerns(real string) bool {
	if w.has(filepath.Dir(real), query{readLink.name, real}) {
		return true
	}
	for folder := filepath.Dir(real); folder != real; folder, real = filepath.Dir(folder), folder {
		if w.has(folder, query{readFolder.name, folder}) {
			return true
		}
	}
	return false
}

func (w *Watch) has(source string, q query) bool {
	found, isWatched := w.paths.Load(source)
	if !isWatched {
		return false
	}
	w.mutex.RLock()
	defer w.mutex.RUnlock()
	at := found.(*watched)
	at.mutex.Lock()
	defer at.mutex.Unlock()
	return at.answers[q] != nil
}
