package gitops

import (
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// build builds the units of a round, and adds them to the cluster.
func (t *traversal) build(round []*deployer) error {
	earlier := slices.Clone(t.own.units[:1]) // the root
	for _, d := range t.done {
		earlier = append(earlier, d.built)
	}
	tried, err := parallel.Try(t.Input.Context, round, t.firstTry)
	if err != nil {
		return err
	}
	again := retry{
		cluster:      &inventory{units: slices.Concat(earlier, tried)},
		definesKinds: sync.OnceValue(func() bool { return hasCRDs(tried) }),
	}
	t.own = again.cluster
	units, err := parallel.Try(t.Input.Context, round, again.nowOrLater)
	t.own = &inventory{units: slices.Concat(earlier, units)}
	return err
}

// firstTry builds a deployer's unit. A postponed unit stays postponed, unless it may contain deployers.
func (t *traversal) firstTry(d *deployer) (_ *unit.Unit, err error) {
	d.input = t.Input
	if d.built, err = d.build(); err != nil || !d.built.IsPostponed() {
		return d.built, err
	}
	// The unit will be finished without the focus, and must then see the cluster as it is now.
	view := *t.Cluster
	view.Input = t.Input.Unfocused()
	d.view = &view
	d.unitSpec = d.controller.Follow(d.view, d.Object)
	d.built, err = finishIfDeploying(d.built.WithFinisher(d.build), t.controllers)
	return d.built, err
}

// retry builds a round's failed charts again, since one may require a kind that another chart of the round defines.
type retry struct {
	// cluster includes the units of the round's first tries.
	cluster      *inventory
	definesKinds func() bool
}

// nowOrLater retries a unit if it needs that. The retry of a postponed unit waits until the unit is finished.
func (r retry) nowOrLater(d *deployer) (_ *unit.Unit, err error) {
	tried := d.built
	finish := func() (*unit.Unit, error) {
		u, err := tried.Finished()
		if err != nil || !d.unitSpec.BuildLast || !hasFailed(u) || !r.definesKinds() {
			return u, err
		}
		if d.view != nil {
			d.view.own = r.cluster
		}
		return d.build()
	}
	if tried.IsPostponed() {
		d.built = tried.WithFinisher(finish)
	} else {
		d.built, err = finish()
	}
	return d.built, err
}

// finishIfDeploying finishes a postponed unit that may have deployers, since the run must know all its units.
func finishIfDeploying(u *unit.Unit, controllers []Controller) (*unit.Unit, error) {
	if u.IsPostponed() && slices.ContainsFunc(controllers, func(c Controller) bool { return u.MayHave(c.Kind) }) {
		return u.Finished()
	}
	return u, nil
}

func hasFailed(u *unit.Unit) bool {
	return u.Missing == unit.TheBuild && len(finding.Errors(u.Findings)) > 0
}

func hasCRDs(units []*unit.Unit) bool {
	return slices.ContainsFunc(units, func(u *unit.Unit) bool {
		if u.MayHave(manifest.CRDKind) {
			u = u.FinishedIfPossible()
		}
		return len(unit.CRDs([]*unit.Unit{u})) > 0
	})
}
