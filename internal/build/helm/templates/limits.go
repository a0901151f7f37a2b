package templates

import (
	"context"
	"math/bits"
	"reflect"
	"sync"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// The limits on one run. A step is a piece of text or a command that is executed, and slow functions take several.
// The bytes are those that the templates write and their functions make.
const (
	MaxSteps = 2_000_000
	maxBytes = 256 << 20
	MaxDepth = 1000
)

var (
	errTooLong        = overLimit("its templates take more than the limit of 2,000,000 steps")
	errTooLarge       = overLimit("its templates write more than the limit of 256 MiB")
	errTooLargeObject = overLimit("a template writes more than the limit of 16 MiB for one object")
	errTooDeep        = overLimit("its templates include each other past the limit of 1,000 levels")
	errEndless        = overLimit("a value contains itself, or is nested past the limit of 500 levels")
)

func overLimit(message string) *Failure { return &Failure{Kind: OverLimit, Message: message} }

const (
	// callSteps is the least that a slow function or a {{ template }} action costs.
	callSteps = 10
	// bytesPerStep is how many bytes of a slow function's arguments cost one more step.
	bytesPerStep = 32
	// yamlFactor is how much slower YAML is than the other slow functions.
	yamlFactor = 3
	// parseSteps is the cost of parsing one action.
	parseSteps = 4
	// itemSize is the bytes that an item of a list or a mapping counts as, besides its text.
	itemSize = 16
)

// budget counts the work of one run against the limits.
type budget struct {
	// Cancelling ctx ends the run at its next step.
	ctx          context.Context
	steps, bytes int
	isLarge      bool // it holds largeRun
}

// largeRun lets only one run at a time use much memory, so that runaway charts do not add up across the cores.
var largeRun sync.Mutex

// end releases largeRun, if this run holds it.
func (b *budget) end() {
	if b.isLarge {
		b.isLarge = false
		largeRun.Unlock()
	}
}

func (b *budget) step(steps int) error {
	b.steps += steps
	if b.steps > MaxSteps {
		return errTooLong
	}
	return b.ctx.Err()
}

func (b *budget) spend(bytes int) error {
	b.bytes += min(max(0, bytes), maxBytes+1)
	if b.bytes > maxBytes {
		return errTooLarge
	}
	if b.bytes > 2*yamltext.MaxObject && !b.isLarge {
		largeRun.Lock()
		b.isLarge = true
	}
	return nil
}

// spendOn counts the bytes of a value and all that it contains. A part that it contains twice counts twice.
func (b *budget) spendOn(value reflect.Value, depth int) (err error) {
	if depth > yamltext.MaxDepth {
		return errEndless
	}
	switch value = unwrap(value); value.Kind() {
	case reflect.String:
		return b.spend(value.Len())
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			return b.spend(value.Len())
		}
		err = b.spend(value.Len() * itemSize)
		for i := 0; err == nil && i < value.Len(); i++ {
			err = b.spendOn(value.Index(i), depth+1)
		}
	case reflect.Map:
		err = b.spend(value.Len() * itemSize)
		for entries := value.MapRange(); err == nil && entries.Next(); {
			err = b.spendOn(entries.Value(), depth+1)
		}
	}
	return err
}

// spendShallow counts a string's bytes or a collection's items, but not what the items contain.
func (b *budget) spendShallow(value reflect.Value) error {
	switch value = unwrap(value); value.Kind() {
	case reflect.String:
		return b.spend(value.Len())
	case reflect.Slice, reflect.Map:
		return b.spend(value.Len() * itemSize)
	}
	return nil
}

// printable implements printGuard. It stops the printing of a collection that contains itself.
func (b *budget) printable(value reflect.Value) (reflect.Value, error) {
	if value.Kind() == reflect.String {
		return value, nil
	}
	return value, b.spendOn(value, 0)
}

// rangeable implements rangeGuard. It counts the sorting of a mapping's keys,
// which happens in full even if the range ends early.
func (b *budget) rangeable(value reflect.Value) (reflect.Value, error) {
	if mapping := unwrap(value); mapping.Kind() == reflect.Map {
		return value, b.step(mapping.Len() * bits.Len(uint(mapping.Len())) / 2)
	}
	return value, nil
}
