package lazy

import "sync"

// Map computes the value of each key once, however many goroutines ask. The zero Map is ready for use.
type Map[Key comparable, Value any] struct {
	values sync.Map // Key to func() Value
}

// Get returns a key's value, which the first caller's work computes. If that panics, so does every call for the key.
func (m *Map[Key, Value]) Get(key Key, work func(Key) Value) Value {
	value, known := m.values.Load(key)
	if !known {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(func() Value { return work(key) }))
	}
	return value.(func() Value)()
}

// Results is a Map for work that can fail. It remembers the error too.
type Results[Key comparable, Value any] struct {
	outcomes Map[Key, func() (Value, error)]
}

// Get returns what the first caller's work returned for the key.
func (r *Results[Key, Value]) Get(key Key, work func(Key) (Value, error)) (Value, error) {
	return r.outcomes.Get(key, func(key Key) func() (Value, error) {
		value, err := work(key)
		return func() (Value, error) { return value, err }
	})()
}
