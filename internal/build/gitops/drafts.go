package gitops

import (
	"context"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// drafts are units that have only the files that their builds would start from. Each has the function that builds it, once.
// So a kustomization that turns out to be a controller's is not also built alone.
type drafts map[*unit.Unit]func() (*unit.Unit, error)

// runOrDraft gives a unit for each task.
func runOrDraft(ctx context.Context, tasks []unit.Task) ([]*unit.Unit, drafts, error) {
	units, err := parallel.Try(ctx, tasks, func(task unit.Task) (*unit.Unit, error) {
		if task.Draft == nil {
			return task.Run()
		}
		return &unit.Unit{Placement: task.Placement, Built: unit.Built{Sources: task.Draft()}}, nil
	})
	drafted := drafts{}
	for i, task := range tasks {
		if task.Draft != nil {
			drafted[units[i]] = sync.OnceValues(task.Run)
		}
	}
	return units, drafted, err
}

// finish gives the unit itself, unless it is a draft.
func (d drafts) finish(u *unit.Unit) (*unit.Unit, error) {
	if d[u] == nil {
		return u, nil
	}
	return d[u]()
}
