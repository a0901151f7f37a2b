package gitops

import (
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// build adds the units of a round to the cluster. One that is postponed takes the same two tries when it is finished.
func (e *exploration) build(round []*deployer) error {
	earlier := e.own.units
	first, err := parallel.Try(e.Input.Context, round, e.firstTry)
	if err != nil {
		return err
	}
	withRound := &inventory{units: slices.Concat(earlier, first)}
	e.own = withRound

	// A chart may demand a kind that another of the same round defines.
	definesKinds := sync.OnceValue(func() bool { return hasCRDs(first) })
	secondTry := func(d *deployer, u *unit.Unit) (*unit.Unit, error) {
		if !d.lead.Last || !hasFailed(u) || !definesKinds() {
			return u, nil
		}
		if d.view != nil {
			d.view.own = withRound
		}
		return d.build()
	}
	for i, d := range round {
		d.built = first[i]
	}
	units, err := parallel.Try(e.Input.Context, round, func(d *deployer) (_ *unit.Unit, err error) {
		tried := d.built
		if !tried.IsPostponed() {
			d.built, err = secondTry(d, tried)
			return d.built, err
		}
		d.built = tried.FinishedBy(func() (*unit.Unit, error) {
			finished, err := tried.Finished()
			if err != nil {
				return nil, err
			}
			return secondTry(d, finished)
		})
		return d.built, nil
	})
	e.own = &inventory{units: slices.Concat(earlier, units)}
	return err
}

// firstTry lets a unit stay postponed unless it may lead to others.
func (e *exploration) firstTry(d *deployer) (*unit.Unit, error) {
	u, err := d.build()
	if err != nil || !u.IsPostponed() {
		return u, err
	}
	view := *e.Cluster
	view.Input = e.Input.Unfocused()
	d.view = &view
	d.lead = d.follower.Follow(d.view, d.Object)
	return finishIfDeploying(u.FinishedBy(d.build), e.followers)
}

// finishIfDeploying finishes a postponed unit that may have deployers, since the run must know all its units.
func finishIfDeploying(u *unit.Unit, followers []Follower) (*unit.Unit, error) {
	if u.IsPostponed() && slices.ContainsFunc(followers, func(f Follower) bool { return u.MayHave(f.Kind) }) {
		return u.Finished()
	}
	return u, nil
}

func (d *deployer) build() (*unit.Unit, error) {
	built, err := d.lead.Build()
	// A parent that was not built might have patched this unit's settings.
	if d.Unit.Missing == unit.TheBuild {
		built = unit.Merge(built, unit.Failed())
	}
	return &unit.Unit{Placement: d.placement, Built: built.Relocate(d.noteOn)}, err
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
