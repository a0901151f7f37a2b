package check

import (
	"github.com/slipway-krm/slipway/internal/base/aging"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/openapi"
	"github.com/slipway-krm/slipway/schemas"
)

// Settings are the options that stay the same for every run of an engine, so they are not part of a memo's key.
type Settings struct {
	// DefaultNamespace is empty if it is not known where objects without a namespace land.
	DefaultNamespace string
	ApplyMode        unit.ApplyMode
	PodSecurity      string
	Placeholders     bool
	Version          schemas.Version
	Server           *apiserver.Server
	// Enabled says whether a rule may be reported in any file.
	Enabled map[*finding.Rule]bool

	// compiled caches the results of PerText across runs.
	compiled memo.Map[[2]any, any]
}

// Sweep evicts the cached results that recent runs have not used.
func (s *Settings) Sweep(finished aging.Run) {
	s.Server.Sweep(finished)
	s.compiled.Sweep(finished)
}

// Run is the state that all clusters of one job share.
type Run struct {
	*Settings
	// Units lists the units of all clusters, in order.
	Units []*unit.Unit
	// AllObjects returns an index of all units' objects before rendering, and of the existing objects.
	AllObjects func() *index.Index
	// OutsideClusters returns an index of the objects in units that belong to no cluster.
	OutsideClusters func() *index.Index
	// IndexOf returns an index of one unit's objects before rendering.
	IndexOf func(*unit.Unit) *index.Index

	onceCache
}

// onceCache caches the results of Once and Derive for one run or one cluster.
type onceCache struct{ results lazy.Map[any, any] }

func (c *onceCache) cache() *onceCache { return c }

// Once wraps a function so that it runs only once for each Run, or for each Cluster.
// It records no look-ups, so it is for a family's Relate and Finish, not for its Check.
func Once[Owner interface{ cache() *onceCache }, T any](work func(Owner) T) func(Owner) T {
	return func(owner Owner) T {
		return owner.cache().results.Get(&work, func(any) any { return work(owner) }).(T)
	}
}

// Cluster is a set of objects that are applied to one cluster, and so are judged together.
type Cluster struct {
	*Run
	// Catalog is the same pointer for all clusters that have the same kinds.
	Catalog *openapi.Catalog
	Index   *index.Index
	// OwnUnits is the subset of the run's Units that make up this cluster.
	OwnUnits []*unit.Unit

	onceCache
	lookups lazy.Map[query, lookup]
	// allowsOptOut caches, for each unit, whether its objects can opt out of Flux's variable substitution.
	allowsOptOut lazy.Map[*unit.Unit, bool]
}

// Derive wraps a function that computes a value from a cluster's objects, so that it runs once per cluster and key.
// Its look-ups are recorded in the View of every caller. The value must not retain the View.
func Derive[Key comparable, T any](work func(*View, Key) T) func(*View, Key) T {
	type derived struct {
		value T
		reads Reads
	}
	return func(v *View, key Key) T {
		known := v.cluster.results.Get([2]any{&work, key}, func(any) any {
			inner := v.cluster.View()
			value := work(inner, key)
			return derived{value, inner.reads}
		}).(derived)
		v.record(known.reads...)
		return known.value
	}
}

// PerText wraps a function that depends only on an object's text, so that it runs once for each distinct text,
// across all clusters and recent runs. The value must not retain the object.
func PerText[T any](work func(*manifest.Object) T) func(*View, *index.Entry) T {
	return func(v *View, e *index.Entry) T {
		if e.IsEdited() {
			return v.cluster.results.Get([2]any{&work, e}, func(any) any { return work(e.Object()) }).(T)
		}
		return v.compiled.Get([2]any{&work, e.TextKey()}, func() any { return work(e.Object()) }).(T)
	}
}

// PerCluster is Derive for a function that takes no key.
func PerCluster[T any](work func(*View) T) func(*View) T {
	derive := Derive(func(v *View, _ struct{}) T { return work(v) })
	return func(v *View) T { return derive(v, struct{}{}) }
}
