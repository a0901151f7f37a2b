package files

import (
	"fmt"
	"maps"
	"path/filepath"
	"sync"
	"time"
)

// Watch caches the answers of system calls, for a process that reads the same files again and again.
// It is safe for concurrent use, and the zero Watch is ready. Callers must not change what its files return.
//
// Each answer is stored with the file or folder whose stamp changes when the answer does. For a file's content or a
// folder's listing, that is the path itself. For a link's target, a path's type or its absence, it is the parent.
type Watch struct {
	// Only Sweep takes the write lock.
	mutex sync.RWMutex
	// paths maps each path to its *watched.
	paths sync.Map
	// resolvedByFolder maps each working folder to its *resolved. It is cleared whenever an answer may be forgotten.
	resolvedByFolder sync.Map
}

// watched is a file or a folder, with the answers that depend on it.
type watched struct {
	mutex sync.Mutex
	// stamp is taken before the answers, so that a change in between is noticed.
	stamp stamp
	// isTrusted is set if the stamp is old enough that any further change must alter it.
	isTrusted bool
	answers   map[query]*answer
}

// query is a system call on a path.
type query struct{ call, path string }

// answer is the cached result of a query.
type answer struct {
	value any
	err   error
	// isCurrent repeats the system call, and reports whether its result is the same.
	isCurrent func() bool
	// isUsed is set if the answer has been asked for since the last Sweep.
	isUsed bool
}

// call is one kind of system call, with the way to compare its results.
type call[Value any] struct {
	name  string
	do    func(path string) (Value, error)
	equal func(a, b Value) bool
	// dependsOn returns the path whose stamp changes with the answer. If it is nil, that is the path itself.
	dependsOn func(path string) string
}

// in returns the watch's cached answer, or else makes the call. The watch may be nil.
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

// result wraps a value, so that the type assertion on answer.value also works for a nil interface.
type result[Value any] struct{ value Value }

func (c call[Value]) ask(path string) *answer {
	was, failure := c.do(path)
	isCurrent := func() bool {
		is, err := c.do(path)
		return fmt.Sprint(err) == fmt.Sprint(failure) && (err != nil || c.equal(was, is))
	}
	return &answer{value: result[Value]{was}, err: failure, isCurrent: isCurrent}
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
	at.isTrusted = at.stamp.isTrustedAt(now)
}

// Refresh forgets the answers that are out of date, and reports whether there were any. It repeats a system call
// only if the path's stamp has changed, or the path had changed just before it was stamped.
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
	before := at.stamp
	wasTrusted := at.isTrusted
	count := len(at.answers)
	at.restamp(path)
	if at.stamp == before && wasTrusted {
		return false
	}
	// A file may have become a pipe, or huge, and must then not be read.
	mayBeSame := at.stamp.mayHaveSameContent(before)
	maps.DeleteFunc(at.answers, func(_ query, known *answer) bool { return !mayBeSame || !known.isCurrent() })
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

// DependsOn reports whether a change at a real path may matter: it was looked up, or a folder above it was listed.
func (w *Watch) DependsOn(real string) bool {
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
