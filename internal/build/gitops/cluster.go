package gitops

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// Cluster is what one root has reached so far. Followers may use it concurrently.
type Cluster struct {
	Input      *load.Input
	Repository *Repository

	// rootFolder is the real path of the root's folder.
	rootFolder string
	// own has the units of this cluster. rest has all units of the input, whichever cluster they are in.
	own, rest *inventory
	// explored has all clusters of the input that are known so far.
	explored *clusters
	// mayBeOwn is set only for an editor. It tells the sources that are not at hand, but may well be this checkout.
	mayBeOwn func(Source) bool
}

// Find looks an object up in the cluster. An empty namespace, on either side, matches any.
func (c *Cluster) Find(kind schema.GroupKind, namespace, name string) Object {
	return c.own.find(kind, namespace, name)
}

// FindNearby is Find, but falls back on the whole input. Use it for sources, whose URLs are the same
// in every cluster. Do not use it for ConfigMaps or Secrets, whose values differ between clusters.
func (c *Cluster) FindNearby(kind schema.GroupKind, namespace, name string) (found Object, inCluster bool) {
	found = c.own.find(kind, namespace, name)
	if found.Exists() {
		return found, true
	}
	return c.rest.find(kind, namespace, name), false
}

// CRDs lists the cluster's CustomResourceDefinitions.
func (c *Cluster) CRDs() (crds []*yaml.Node) {
	for _, crd := range c.All(manifest.CRDKind) {
		crds = append(crds, crd.Node)
	}
	return crds
}

// All lists the cluster's objects of a kind.
func (c *Cluster) All(kind schema.GroupKind) []Object { return c.own.index(kind).all }

// Mentions reports whether some text occurs in an object of the cluster, or in any file of the input.
func (c *Cluster) Mentions(text string) bool {
	type mention string
	inPaths, _ := load.Once(c.Input, mention(text), func() (bool, error) {
		return slices.ContainsFunc(c.Input.Listed, func(f load.File) bool {
			data, _ := c.Input.Files.Read(f.Path) // its builder reports a file that cannot be read
			return bytes.Contains(data, []byte(text))
		}), nil
	})
	return inPaths || slices.ContainsFunc(c.own.mentioning(text).units, func(u *unit.Unit) bool {
		return u.FinishedIfPossible().Mentions(text)
	})
}

// inventory finds objects among some units.
type inventory struct {
	units []*unit.Unit
	// drafts are units that have only the files that their builds would start from, each with the function that builds it.
	// So a kustomization that turns out to be a controller's is not also built alone.
	drafts map[*unit.Unit]func() (*unit.Unit, error)
	kinds  lazy.Map[schema.GroupKind, kindIndex]
	// mentions has the units in which a text occurs, since many followers ask for the same one.
	mentions lazy.Map[string, *inventory]
}

type kindIndex struct {
	all   []Object
	named map[string][]Object
}

func runTask(task unit.Task, followers []Follower) (*unit.Unit, error) {
	u, err := task.Run()
	if err != nil {
		return u, err
	}
	return finishIfDeploying(u, followers)
}

// runOrDraft makes a unit of each task, or of each of its environments.
func runOrDraft(ctx context.Context, tasks []unit.Task, followers []Follower) (*inventory, error) {
	units, err := parallel.Try(ctx, tasks, func(task unit.Task) (*unit.Unit, error) {
		if task.Draft == nil {
			return runTask(task, followers)
		}
		return &unit.Unit{Placement: task.Placement, Built: unit.Built{Sources: task.Draft()}}, nil
	})
	if err != nil {
		return nil, err
	}
	v := &inventory{drafts: map[*unit.Unit]func() (*unit.Unit, error){}}
	for i, task := range tasks {
		if task.Draft != nil {
			v.drafts[units[i]] = sync.OnceValues(func() (*unit.Unit, error) { return runTask(task, followers) })
		}
	}
	v.units, err = withEnvironments(ctx, tasks, units, followers)
	return v, err
}

// finish gives the unit itself, unless it is a draft.
func (v *inventory) finish(u *unit.Unit) (*unit.Unit, error) {
	if v.drafts[u] == nil {
		return u, nil
	}
	return v.drafts[u]()
}

// index builds the drafts that have an object of the kind, and the postponed units that may.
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

// find prefers an exact match of the namespace. Of several such objects it takes the last,
// since an object as a controller builds it comes after the same object as it was written.
func (v *inventory) find(kind schema.GroupKind, namespace, name string) (found Object) {
	for _, o := range v.index(kind).named[name] {
		if o.Namespace() == namespace || !found.Exists() && (namespace == "" || o.Namespace() == "") {
			found = o
		}
	}
	return found
}
