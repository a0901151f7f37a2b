package stage

import (
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
)

// Finder resolves references between objects in the same way as the lint stage. It is safe for concurrent use.
type Finder interface {
	// References lists an object's references, including the addresses of Services in its values.
	References(*manifest.Object) []reftable.Ref
	// Find returns the targets of a reference that an object of the cluster makes. The cluster need not be the job's.
	Find(cluster *unit.Cluster, referrer *manifest.Object, ref reftable.Ref) []Target
}

// Target is an object that a reference leads to.
type Target struct {
	*manifest.Object
	Unit *unit.Unit
	// IsCreator is set if this is not the named object itself, but one whose controller will create it.
	IsCreator bool
}
