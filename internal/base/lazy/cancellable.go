package lazy

import (
	"cmp"
	"context"
	"sync"
)

// Cancellable caches the results of work that its caller may cancel. It is safe for concurrent use.
type Cancellable[Key comparable, Value any] struct {
	start sync.Once
	// lock is held during the work. Unlike a mutex, it lets a caller stop waiting.
	lock   chan struct{}
	values map[Key]Value
}

// Get returns the key's value, and calls work if there is none yet. A failed or cancelled result is not kept.
func (c *Cancellable[Key, Value]) Get(ctx context.Context, key Key, work func() (Value, error)) (none Value, _ error) {
	c.start.Do(func() {
		c.lock = make(chan struct{}, 1)
		c.values = map[Key]Value{}
	})
	select {
	case c.lock <- struct{}{}:
		defer func() { <-c.lock }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if value, isKnown := c.values[key]; isKnown {
		return value, nil
	}
	value, err := work()
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return none, err
	}
	c.values[key] = value
	return value, nil
}
