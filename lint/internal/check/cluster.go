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

// Settings are the same for every run of an engine, so no verdict records them.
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

	compiled memo.Map[[2]any, any]
}

// Sweep forgets what recent runs have not used.
func (s *Settings) Sweep(finished aging.Run) {
	s.Server.Sweep(finished)
	s.compiled.Sweep(finished)
}

// Run is what all clusters of a job share.
type Run struct {
	*Settings
	// Units are those of all clusters, in order.
	Units []*unit.Unit
	// Everything has their objects before rendering, and the existing ones.
	// Loose has the objects of the units that belong to no cluster.
	Everything, Loose func() *index.Index
	// IndexOf has the objects of one unit before rendering.
	IndexOf func(*unit.Unit) *index.Index

	values
}

// values has what has been worked out for one run or one cluster.
type values struct{ known lazy.Map[any, any] }

func (v *values) once() *values { return v }

// Once makes a function that does its work only once for a Run, or for a Cluster. It is for Relate and Finish.
func Once[Owner interface{ once() *values }, T any](work func(Owner) T) func(Owner) T {
	return func(owner Owner) T { return owner.once().known.Get(&work, func(any) any { return work(owner) }).(T) }
}

// Cluster is the objects that are judged together.
type Cluster struct {
	*Run
	// Catalog is one value for all clusters that have the same kinds.
	Catalog *openapi.Catalog
	Index   *index.Index
	// OwnUnits are those of the run's units that make up the cluster.
	OwnUnits []*unit.Unit

	values
	lookups lazy.Map[question, lookup]
	// sparing tells of each unit whether its objects can opt out of Flux's variables.
	sparing lazy.Map[*unit.Unit, bool]
}

// Derive makes a function that works something out from a cluster's objects, once for each key.
// Whoever calls it is taken to have made its look-ups. So the value must not hold on to the view.
func Derive[Key comparable, T any](work func(*View, Key) T) func(*View, Key) T {
	type derived struct {
		value T
		reads Reads
	}
	return func(v *View, key Key) T {
		known := v.cluster.known.Get([2]any{&work, key}, func(any) any {
			inner := v.cluster.View()
			value := work(inner, key)
			return derived{value, inner.reads}
		}).(derived)
		v.record(known.reads...)
		return known.value
	}
}

// PerText makes a function that works something out from an object's text alone, once for all clusters and recent runs.
// The value must not hold on to the object.
func PerText[T any](work func(*manifest.Object) T) func(*View, *index.Entry) T {
	return func(v *View, e *index.Entry) T {
		if e.IsEdited() {
			return v.cluster.known.Get([2]any{&work, e}, func(any) any { return work(e.Object()) }).(T)
		}
		return v.compiled.Get([2]any{&work, e.Text()}, func() any { return work(e.Object()) }).(T)
	}
}

// PerCluster is Derive for work that has no key.
func PerCluster[T any](work func(*View) T) func(*View) T {
	derive := Derive(func(v *View, _ struct{}) T { return work(v) })
	return func(v *View) T { return derive(v, struct{}{}) }
}
