// Package memo keeps results from one run of the lint stage to the next, under digests of what they were made from.
package memo

import (
	"sync"
	"sync/atomic"
)

// keptRuns is for how many runs an unused entry stays. A base, a checkout and a trial of a fix take turns.
const keptRuns = 4

// Map works out the value of each key once, and forgets the keys that recent runs did not use.
// It is safe for concurrent use, and the zero Map is ready.
type Map[Key comparable, Value any] struct {
	mutex   sync.RWMutex
	entries map[Key]*entry[Value]
}

type entry[Value any] struct {
	value func() Value
	// idle counts the runs that have ended since its last use.
	idle atomic.Int32
}

// Get returns a key's value, which the first caller's work gives.
func (m *Map[Key, Value]) Get(key Key, work func() Value) Value {
	if value, known := m.Peek(key); known {
		return value
	}
	m.mutex.Lock()
	if m.entries == nil {
		m.entries = map[Key]*entry[Value]{}
	}
	if m.entries[key] == nil {
		m.entries[key] = &entry[Value]{value: sync.OnceValue(work)}
	}
	added := m.entries[key]
	m.mutex.Unlock()
	return added.value()
}

// Peek returns a key's value if it has one, and adds nothing.
func (m *Map[Key, Value]) Peek(key Key) (value Value, known bool) {
	m.mutex.RLock()
	found := m.entries[key]
	m.mutex.RUnlock()
	if found == nil {
		return value, false
	}
	found.idle.Store(0)
	return found.value(), true
}

// Len is the number of keys.
func (m *Map[Key, Value]) Len() int {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	return len(m.entries)
}

// EndRun forgets what has not been used for a few runs.
func (m *Map[Key, Value]) EndRun() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for key, e := range m.entries {
		if e.idle.Add(1) > keptRuns {
			delete(m.entries, key)
		}
	}
}
