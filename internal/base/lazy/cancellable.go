package lazy

import (
	"cmp"
	"context"
	"sync"
)

// Cancellable keeps the results of work that its caller may cancel. It is safe for concurrent use.
type Cancellable[Key comparable, Value any] struct {
	start sync.Once
	// turn is held during the work. Unlike a mutex, it lets a caller stop waiting.
	turn   chan struct{}
	values map[Key]Value
}

// Get does the work unless it has been done for the key. Work that fails or is cancelled is not kept.
func (c *Cancellable[Key, Value]) Get(ctx context.Context, key Key, work func() (Value, error)) (none Value, _ error) {
	c.start.Do(func() { c.turn, c.values = make(chan struct{}, 1), map[Key]Value{} })
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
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
