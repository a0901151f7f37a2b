package stage

import (
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
)

// Finder follows references as the lint stage does. It is safe for concurrent use.
type Finder interface {
	// References lists those of an object, with the addresses of Services in its values.
	References(*manifest.Object) []reftable.Ref
	// Find gives what a reference of one of a cluster's objects leads to. The cluster need not be the job's.
	Find(cluster *unit.Cluster, referrer *manifest.Object, ref reftable.Ref) []Target
}

// Target is an object that a reference leads to.
type Target struct {
	*manifest.Object
	Unit *unit.Unit
	// IsMaker says that the object is not the one that is named, but will make that.
	IsMaker bool
}
