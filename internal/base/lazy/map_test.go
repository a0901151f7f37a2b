package lazy

import (
	"sync/atomic"
	"testing"

	"github.com/slipway-krm/slipway/internal/base/parallel"
)

func TestMapComputesEachKeyOnce(t *testing.T) {
	var squares Map[int, int]
	var calls atomic.Int32
	square := func(n int) int {
		calls.Add(1)
		return n * n
	}
	parallel.Each(100, func(i int) {
		if key := i % 5; squares.Get(key, square) != key*key {
			t.Errorf("the value of %d is wrong", key)
		}
	})
	if calls.Load() != 5 {
		t.Errorf("5 keys took %d calls", calls.Load())
	}
}
