package snapshot

import (
	"context"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/aging"
	"github.com/slipway-krm/slipway/internal/base/files"
)

// Memo keeps the results of Funcs. The zero Memo is ready for use, and it is safe for concurrent use.
type Memo struct {
	mutex sync.Mutex
	// slots is keyed by a call[Key], and each result is the Value of that call's Func.
	slots map[any]*slot
	// runs counts how often each Func has done its work, by the Func's name.
	runs map[string]int
}

// slot has the results for one key, each for a different state of the files.
type slot struct {
	// The lock is held during the work, so that a second caller waits for the result.
	sync.Mutex
	results []*result
}

type result struct {
	value any
	err   error
	reads []answer
	age   aging.Age
}

// Func names some work whose result depends only on a key and on what it reads.
type Func[Key comparable, Value any] struct{ Name string }

// call is the key of a slot. The name keeps Funcs with equal keys apart.
type call[Key comparable] struct {
	name string
	key  Key
}

// Get returns the memo's result for a key if the files that it was made from are unchanged, and else does the work.
// The result is shared, so nobody may change it. The result of cancelled work is not kept.
func (f Func[Key, Value]) Get(
	ctx context.Context, memo *Memo, from files.Files, key Key, work func(files.Files) (Value, error),
) (Value, error) {
	s := memo.slotOf(call[Key]{name: f.Name, key: key})
	s.Lock()
	defer s.Unlock()
	for _, known := range slices.Backward(s.results) { // the latest is the likeliest
		if answersHold(from, known.reads) {
			known.age.Use()
			return known.value.(Value), known.err
		}
	}
	memo.count(f.Name)
	reader := Record(from)
	value, err := work(reader)
	if ctx.Err() == nil {
		made := &result{value: value, err: err, reads: reader.answers()}
		made.age.Use()
		s.results = append(s.results, made)
	}
	return value, err
}

// Of is like Get, for quick work that depends on its key alone.
func (f Func[Key, Value]) Of(memo *Memo, key Key, work func() Value) Value {
	value, _ := f.Get(context.Background(), memo, nil, key, func(files.Files) (Value, error) { return work(), nil })
	return value
}

func (m *Memo) slotOf(key any) *slot {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.slots == nil {
		m.slots = map[any]*slot{}
		m.runs = map[string]int{}
	}
	if m.slots[key] == nil {
		m.slots[key] = &slot{}
	}
	return m.slots[key]
}

func (m *Memo) count(name string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.runs[name]++
}

// Runs returns how often the named Func has done its work. Tests use it to see what was reused.
func (m *Memo) Runs(name string) int {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.runs[name]
}

// Sweep drops the results that are too old, now that a run has finished.
func (m *Memo) Sweep(finished aging.Run) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	free := map[any]*slot{}
	var ages []*aging.Age
	for key, s := range m.slots {
		if !s.TryLock() {
			continue // it is in use
		}
		free[key] = s
		for _, r := range s.results {
			ages = append(ages, &r.age)
		}
	}
	isExpired := finished.Finish(ages)
	for key, s := range free {
		s.results = slices.DeleteFunc(s.results, func(r *result) bool { return isExpired(&r.age) })
		if len(s.results) == 0 {
			delete(m.slots, key)
		}
		s.Unlock()
	}
}
