// Package memo keeps results from one run of the lint stage to the next, under digests of what they were made from.
package memo

import "sync"

// keptRuns is for how many runs an unused entry stays. A base, a checkout and a trial of a fix take turns.
const keptRuns = 4

// Map works out the value of each key once, and forgets the keys that recent runs did not use.
// It is safe for concurrent use, and the zero Map is ready.
type Map[Key comparable, Value any] struct {
	mutex   sync.Mutex
	entries map[Key]*entry[Value]
}

type entry[Value any] struct {
	value func() Value
	// idle counts the runs that have ended since its last use.
	idle int
}

// Get returns a key's value, which the first caller's work gives.
func (m *Map[Key, Value]) Get(key Key, work func() Value) Value {
	return m.use(key, work).value()
}

func (m *Map[Key, Value]) use(key Key, work func() Value) *entry[Value] {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.entries == nil {
		m.entries = map[Key]*entry[Value]{}
	}
	if m.entries[key] == nil {
		m.entries[key] = &entry[Value]{value: sync.OnceValue(work)}
	}
	m.entries[key].idle = 0
	return m.entries[key]
}

// Peek returns a key's value if it has one, and adds nothing.
func (m *Map[Key, Value]) Peek(key Key) (value Value, known bool) {
	m.mutex.Lock()
	found := m.entries[key]
	m.mutex.Unlock()
	if found == nil {
		return value, false
	}
	return m.Get(key, found.value), true
}

// Fits reports whether the map has a key already, or is below a number of keys.
func (m *Map[Key, Value]) Fits(key Key, maxKeys int) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return len(m.entries) < maxKeys || m.entries[key] != nil
}

// EndRun forgets what has not been used for a few runs.
func (m *Map[Key, Value]) EndRun() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for key, e := range m.entries {
		if e.idle++; e.idle > keptRuns {
			delete(m.entries, key)
		}
	}
}
