package check

import (
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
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
	Release          schemas.Release
	Server           *apiserver.Server
	Enabled          map[*finding.Rule]bool
}

// Run is what all clusters of a job share.
type Run struct {
	*Settings
	// Units are those of all clusters, in order.
	Units []*unit.Unit
	// Everything has their objects before rendering, and the existing ones.
	// Loose has the objects of the units that belong to no cluster.
	Everything, Loose func() *index.Index

	values
}

// values has those of each Once for one run or one cluster.
type values struct{ known lazy.Map[any, any] }

func (v *values) once() *values { return v }

// Once is something that Relate and Finish work out once for a Run, or for a Cluster.
type Once[Owner interface{ once() *values }, T any] struct{ work func(Owner) T }

// NewOnce takes the work.
func NewOnce[Owner interface{ once() *values }, T any](work func(Owner) T) *Once[Owner, T] {
	return &Once[Owner, T]{work}
}

// Of gives the value for a run or a cluster.
func (o *Once[Owner, T]) Of(owner Owner) T {
	return owner.once().known.Get(o, func(any) any { return o.work(owner) }).(T)
}

// Catalog is the kinds of a cluster. Two with one digest have the same.
type Catalog struct {
	*openapi.Catalog
	Digest memo.Digest
}

// Cluster is the objects that are judged together.
type Cluster struct {
	*Run
	Catalog Catalog
	Index   *index.Index

	values
	lookups lazy.Map[question, *lookup]
	derived lazy.Map[derivedKey, derivedValue]
	// sparing tells of each unit whether its objects can opt out of Flux's variables.
	sparing lazy.Map[*unit.Unit, bool]
}

// Derived is something that a family works out from a cluster's objects, once for each key.
// Whoever uses it is taken to have made its look-ups. So the value must not hold on to the view.
type Derived[Key comparable, T any] struct{ work func(*View, Key) T }

// NewDerived takes the work.
func NewDerived[Key comparable, T any](work func(*View, Key) T) *Derived[Key, T] {
	return &Derived[Key, T]{work}
}

// PerCluster is NewDerived for work that has no key. It gives the function that returns the value.
func PerCluster[T any](work func(*View) T) func(*View) T {
	derived := NewDerived(func(v *View, _ struct{}) T { return work(v) })
	return func(v *View) T { return derived.Of(v, struct{}{}) }
}

type derivedKey struct{ derived, key any }

type derivedValue struct {
	value   any
	lookups []*lookup
}

// Of gives the value for a key.
func (d *Derived[Key, T]) Of(v *View, key Key) T {
	known := v.cluster.derived.Get(derivedKey{d, key}, func(derivedKey) derivedValue {
		inner := v.cluster.recordingView()
		value := d.work(inner, key)
		return derivedValue{value, inner.lookups}
	})
	for _, l := range known.lookups {
		v.record(l)
	}
	return known.value.(T)
}
