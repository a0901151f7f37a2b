package gitops

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// inventory finds objects among some units. It indexes each kind on first use.
type inventory struct {
	units []*unit.Unit
	// drafts maps each draft to the function that builds it. A draft is a unit that has only the files that its build
	// would start from. Drafts avoid building a kustomization alone when it turns out that a controller deploys it.
	drafts map[*unit.Unit]func() (*unit.Unit, error)
	kinds  lazy.Map[schema.GroupKind, kindIndex]
	// mentions caches the units in which a text occurs, since many deployers ask for the same text.
	mentions lazy.Map[string, *inventory]
}

type kindIndex struct {
	all   []Object
	named map[string][]Object
}

func runTask(task unit.Task, controllers []Controller) (*unit.Unit, error) {
	u, err := task.Run()
	if err != nil {
		return u, err
	}
	return finishIfDeploying(u, controllers)
}

// runOrDraft makes a unit or a draft of each task. A chart of deployers gives a unit for each of its environments.
func runOrDraft(ctx context.Context, tasks []unit.Task, controllers []Controller) (*inventory, error) {
	units, err := parallel.Try(ctx, tasks, func(task unit.Task) (*unit.Unit, error) {
		if task.Draft == nil {
			return runTask(task, controllers)
		}
		return &unit.Unit{Placement: task.Placement, Built: unit.Built{Sources: task.Draft()}}, nil
	})
	if err != nil {
		return nil, err
	}
	v := &inventory{drafts: map[*unit.Unit]func() (*unit.Unit, error){}}
	for i, task := range tasks {
		if task.Draft != nil {
			v.drafts[units[i]] = sync.OnceValues(func() (*unit.Unit, error) { return runTask(task, controllers) })
		}
	}
	v.units, err = withEnvironments(ctx, tasks, units, controllers)
	return v, err
}

// finish builds a draft. It returns any other unit as it is.
func (v *inventory) finish(u *unit.Unit) (*unit.Unit, error) {
	if v.drafts[u] == nil {
		return u, nil
	}
	return v.drafts[u]()
}

// index lists the objects of a kind. It first builds the drafts and postponed units that may have one.
func (v *inventory) index(kind schema.GroupKind) kindIndex {
	return v.kinds.Get(kind, func(kind schema.GroupKind) kindIndex {
		index := kindIndex{named: map[string][]Object{}}
		for _, u := range v.units {
			if !u.MayHave(kind) {
				continue
			}
			if built, err := v.finish(u); err == nil { // an error is reported when the unit is built for its own sake
				u = built.FinishedIfPossible()
			}
			for _, o := range u.Documents().Find(kind) {
				index.all = append(index.all, Object{Object: o, Unit: u})
				index.named[o.Name()] = append(index.named[o.Name()], Object{Object: o, Unit: u})
			}
		}
		return index
	})
}

// find prefers an exact match of the namespace. Of several exact matches it returns the last,
// since an object as a controller builds it comes after the same object as it was written.
func (v *inventory) find(kind schema.GroupKind, namespace, name string) (found Object) {
	for _, o := range v.index(kind).named[name] {
		if o.Namespace() == namespace || !found.Exists() && (namespace == "" || o.Namespace() == "") {
			found = o
		}
	}
	return found
}

// mentioning returns the units in which a text occurs, or may occur once they are built.
func (v *inventory) mentioning(text string) *inventory {
	return v.mentions.Get(text, func(text string) *inventory {
		return v.filtered(func(u *unit.Unit) bool { return u.Mentions(text) || u.Postponed.Contains(text) })
	})
}

func (v *inventory) filtered(keeps func(*unit.Unit) bool) *inventory {
	narrow := &inventory{drafts: v.drafts}
	for _, u := range v.units {
		if keeps(u) {
			narrow.units = append(narrow.units, u)
		}
	}
	return narrow
}
