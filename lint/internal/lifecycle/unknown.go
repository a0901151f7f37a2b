package lifecycle

import (
	"cmp"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// unknownController is the controller of a unit that has no deployer.
// If an object has a setting for some tool, that tool is assumed to apply it.
type unknownController struct {
	baseController
	isChart bool
}

func (unknownController) WhyNotCreated(o *manifest.Object) string { return whyFluxIgnores(o) }

func (unknownController) WhyNotUpdated(o *manifest.Object) string { return whyFluxDoesNotUpdate(o) }

func (u unknownController) WhyNotPruned(o Applied) string {
	if u.isChart {
		return cmp.Or(whyHelmKeeps(o), argoOptionIsFalse(o.Object, "Prune"))
	}
	return cmp.Or(whyFluxKeeps(o), keptByPolicy(o.Object), argoOptionIsFalse(o.Object, "Prune"))
}

func (u unknownController) WhyOrphaned(o Applied) string { return u.WhyNotPruned(o) }
