package gitops

import (
	"maps"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// maxRebuilds limits how often a cluster's outdated units are built again.
// Each time resolves one more link in a chain of units that need one another's objects.
const maxRebuilds = 20

// outdated returns a new attempt for each deployer that was built before the cluster had an object that it awaits.
func (t *traversal) outdated() (round []*deployer) {
	if t.rebuilds >= maxRebuilds {
		return nil
	}
	isOutdated := map[*deployer]bool{}
	for _, d := range t.done {
		if len(d.unitSpec.Awaits) == 0 || d.descendsFrom(isOutdated) {
			continue
		}
		if spec := d.controller.Follow(t.Cluster, d.Object); !slices.Equal(spec.Awaits, d.unitSpec.Awaits) {
			isOutdated[d] = true
			round = append(round, &deployer{
				Object:     d.Object,
				controller: d.controller,
				unitSpec:   spec,
				parent:     d.parent,
				replaces:   d,
			})
		}
	}
	if round != nil {
		t.rebuilds++
	}
	return round
}

// rewrittenRoots takes the pending deployers that replace a deployer of the root. The root's deployer was followed as
// it is written, but the cluster turns out to deploy it with other settings. Replacing it makes folders that deploy
// each other give the same units, whichever of them is taken for the root.
func (t *traversal) rewrittenRoots() []*deployer {
	return t.take(func(d *deployer) bool {
		sameName := t.followed[d.name()]
		if d.Unit == t.root || len(sameName) != 1 || d.Unit.Missing == unit.TheBuild {
			return false
		}
		written := sameName[0]
		isAsWritten := t.root.Missing != unit.TheBuild && yamlnode.Equal(written.Get("spec"), d.Get("spec"))
		if !t.isSuperseded(written) || isAsWritten {
			return false
		}
		d.unitSpec = d.controller.Follow(t.Cluster, d.Object)
		d.parent = nil
		d.replaces = written
		return true
	})
}

// forgetReplacedBy drops the units that a round replaces, and all units below them.
// Their objects stay visible to the builds of that round.
func (t *traversal) forgetReplacedBy(round []*deployer) {
	replaced := map[*deployer]bool{}
	for _, d := range round {
		if d.replaces != nil {
			replaced[d.replaces] = true
		}
	}
	if len(replaced) == 0 {
		return
	}
	isGone := func(d *deployer) bool { return replaced[d] || d.descendsFrom(replaced) }
	t.pending = slices.DeleteFunc(t.pending, isGone)
	t.done = slices.DeleteFunc(t.done, isGone)
	for name, sameName := range t.followed {
		t.followed[name] = slices.DeleteFunc(sameName, isGone)
	}
	maps.DeleteFunc(t.followed, func(_ string, sameName []*deployer) bool { return len(sameName) == 0 })
	clear(t.reached)
	for _, d := range t.done {
		t.recordReads(d)
	}
}
