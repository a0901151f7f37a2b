package gitops

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// build adds the units of a round to the cluster.
func (e *exploration) build(round []*deployer) error {
	earlier := slices.Clone(e.own.units[:1]) // the root
	for _, d := range e.done {
		earlier = append(earlier, d.built)
	}
	tried, err := parallel.Try(e.Input.Context, round, e.firstTry)
	if err != nil {
		return err
	}
	again := retry{
		cluster:      &inventory{units: slices.Concat(earlier, tried)},
		definesKinds: sync.OnceValue(func() bool { return hasCRDs(tried) }),
	}
	e.own = again.cluster
	units, err := parallel.Try(e.Input.Context, round, again.nowOrLater)
	e.own = &inventory{units: slices.Concat(earlier, units)}
	return err
}

// firstTry lets a unit stay postponed unless it may lead to others.
func (e *exploration) firstTry(d *deployer) (_ *unit.Unit, err error) {
	d.input = e.Input
	if d.built, err = d.build(); err != nil || !d.built.IsPostponed() {
		return d.built, err
	}
	// It will be built without the focus, in the cluster as it is now.
	view := *e.Cluster
	view.Input = e.Input.Unfocused()
	d.view = &view
	d.lead = d.follower.Follow(d.view, d.Object)
	d.built, err = finishIfDeploying(d.built.FinishedBy(d.build), e.followers)
	return d.built, err
}

// retry is the second try of a round's charts, since one may demand a kind that another defines.
type retry struct {
	// cluster has the round's first tries.
	cluster      *inventory
	definesKinds func() bool
}

// nowOrLater leaves the second try of a postponed unit until that is finished.
func (r retry) nowOrLater(d *deployer) (_ *unit.Unit, err error) {
	tried := d.built
	finish := func() (*unit.Unit, error) {
		u, err := tried.Finished()
		if err != nil || !d.lead.Last || !hasFailed(u) || !r.definesKinds() {
			return u, err
		}
		if d.view != nil {
			d.view.own = r.cluster
		}
		return d.build()
	}
	if tried.IsPostponed() {
		d.built = tried.FinishedBy(finish)
	} else {
		d.built, err = finish()
	}
	return d.built, err
}

// finishIfDeploying finishes a postponed unit that may have deployers, since the run must know all its units.
func finishIfDeploying(u *unit.Unit, followers []Follower) (*unit.Unit, error) {
	if u.IsPostponed() && slices.ContainsFunc(followers, func(f Follower) bool { return u.MayHave(f.Kind) }) {
		return u.Finished()
	}
	return u, nil
}

func (d *deployer) build() (*unit.Unit, error) {
	build := d.lead.Build
	if d.input.IsEdited {
		build = unit.Guarded(d.String(), func() finding.Location { return d.LocationOf(d.Get("spec")) }, build)
	}
	built, err := build()
	if why, isUnavailable := unit.Unavailable(err, d.input.DisplayPath); isUnavailable {
		built, err = unit.Failed(why), nil
	}
	// A parent that was not built might have patched this unit's settings. But a root that deploys itself has just been built anew.
	if d.Unit.Missing == unit.TheBuild && !slices.Contains(built.Reads, d.Unit.Folder) {
		built = unit.Merge(built, unit.Failed())
	}
	if built.Missing == unit.TheBuild {
		built = unit.Merge(built, unit.ReviewOf(d.input.Files, d.untriedSettings))
	}
	return &unit.Unit{Placement: d.placement, Built: built.Relocate(d.noting())}, err
}

// untriedSettings are the entries of a deployer whose build has failed. Any of them may have an effect.
func (d *deployer) untriedSettings() (settings []unit.Setting) {
	yamlnode.Walk(d.Get("spec"), func(key string, n *yaml.Node) bool {
		if !slices.Contains([]string{"patches", "images", "substitute"}, key) {
			return key != "values"
		}
		for _, entry := range n.Content {
			settings = append(settings, unit.Setting{List: key, Location: func() finding.Location { return d.LocationOf(entry) }})
		}
		return false
	})
	return settings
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
