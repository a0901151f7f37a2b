package unit

import (
	"cmp"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/load"
)

// Builder makes units of one sort.
type Builder struct {
	// Claim takes the builder's own files out of the input, and gives a task for each unit in them.
	Claim func(input *load.Input) []Task
}

// Task builds some units. Tasks run in parallel. A fault of the user's is a finding
// in a unit; an error, such as input over the limit, ends the whole run.
type Task func() ([]*Unit, error)

// RunAll runs tasks in parallel, and gives their units in the order of the tasks.
func RunAll(tasks []Task) ([]*Unit, error) {
	built, errs := make([][]*Unit, len(tasks)), make([]error, len(tasks))
	parallel.Each(len(tasks), func(i int) { built[i], errs[i] = tasks[i]() })
	return slices.Concat(built...), cmp.Or(errs...)
}
