// Package memo caches results from one run of the lint stage to the next, keyed by digests of their inputs.
package memo

import (
	"maps"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/aging"
)

// Map computes the value of each key once, and forgets the keys that recent runs did not use.
// It is safe for concurrent use, and the zero Map is ready.
type Map[Key comparable, Value any] struct {
	mutex   sync.Mutex
	entries map[Key]*entry[Value]
}

type entry[Value any] struct {
	value func() Value
	age   aging.Age
}

// Get returns a key's value, which the first caller's work computes. If that panics, a later caller tries again.
func (m *Map[Key, Value]) Get(key Key, work func() Value) Value {
	hasReturned := false
	defer func() {
		if !hasReturned {
			m.forget(key)
		}
	}()
	value := m.use(key, work).value()
	hasReturned = true
	return value
}

func (m *Map[Key, Value]) forget(key Key) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.entries, key)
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
	m.entries[key].age.Use()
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

// Fits reports whether the map has a key already, or has fewer than maxKeys keys.
func (m *Map[Key, Value]) Fits(key Key, maxKeys int) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return len(m.entries) < maxKeys || m.entries[key] != nil
}

// Sweep forgets the keys that are too old, now that a run has finished.
func (m *Map[Key, Value]) Sweep(finished aging.Run) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	ages := make([]*aging.Age, 0, len(m.entries))
	for _, e := range m.entries {
		ages = append(ages, &e.age)
	}
	isExpired := finished.Finish(ages)
	maps.DeleteFunc(m.entries, func(_ Key, e *entry[Value]) bool { return isExpired(&e.age) })
}
