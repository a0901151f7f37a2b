package plan

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/lifecycle"
)

// This file follows a change down the chain of units. If a controller skips, keeps or deletes a deployer,
// that decides the fate of all the units below it. Each why function returns a reason, or "" if there is none.

// WhySkipped says which setting keeps an object's controller from applying it. The previous state may be nil.
func (p *Pairs) WhySkipped(e, previous *index.Entry, object func() *manifest.Object) string {
	if len(p.previous) == 0 || previous.TextKey() == e.TextKey() {
		return ""
	}
	return p.whyNotApplied(e.Unit(), object, previous != nil)
}

func (p *Pairs) whyNotApplied(u *unit.Unit, object func() *manifest.Object, exists bool) string {
	switch {
	case lifecycle.IsRelease(u) && !p.isUpgraded(u, exists):
		return "" // only an upgrade skips anything
	case exists:
		return lifecycle.Of(u).WhyNotUpdated(object())
	}
	return lifecycle.Of(u).WhyNotCreated(object())
}

// isUpgraded reports whether a release is upgraded, as opposed to installed or reinstalled.
// If the previous state has no deployers, as when it comes from kubectl, only an existing object shows an upgrade.
func (p *Pairs) isUpgraded(release *unit.Unit, objectExists bool) bool {
	earlier := p.earlier[release]
	return earlier != nil && (earlier[0].Deployer != nil || objectExists) && p.whyUninstalled(earlier[0].Unit) == ""
}

// successorOf returns the current unit of a previous unit's deployer, or nil if the deployer is removed.
// A current unit without a deployer does not count: it may be paired only because it is the only one.
func (p *Pairs) successorOf(before *unit.Unit) *unit.Unit {
	if later := p.later[before]; later != nil && later[0].Deployer != nil {
		return later[0]
	}
	return nil
}

// whyPaused says why no change of a current unit is applied.
func (p *Pairs) whyPaused(u *unit.Unit) string {
	if why := lifecycle.Of(u).WhyPaused(); why != "" || u.Deployer == nil || u.Parent.Deployer == nil {
		return why
	}
	above := lifecycle.Of(u.Parent)
	var skipped string
	switch earlier := p.earlier[u]; {
	case earlier == nil:
		skipped = cmp.Or(above.WhyNotCreated(u.Deployer), p.whyPaused(u.Parent))
	case len(u.Reads) == 0 && !haveEqualDeployers(earlier[0].Unit, u):
		// Only the deployer can change this unit. A change to files of its own would still be applied.
		skipped = cmp.Or(above.WhyNotUpdated(u.Deployer), p.whyPaused(u.Parent))
	}
	if skipped == "" {
		return ""
	}
	return "its " + u.Deployer.Kind + " is not applied"
}

func haveEqualDeployers(a, b *unit.Unit) bool {
	if a.Deployer == nil || b.Deployer == nil {
		return a.Deployer == b.Deployer
	}
	return yamlnode.Equal(a.Deployer.Node, b.Deployer.Node)
}

// whyKept says why an object stays in the cluster although it is no longer in its previous unit.
func (p *Pairs) whyKept(before *unit.Unit, o *manifest.Object) string {
	after := p.successorOf(before)
	switch {
	case before.Deployer == nil || p.whyUninstalled(before) != "":
		return lifecycle.Of(before).WhyOrphaned(appliedBy(before, o))
	case after == nil:
		return "its " + before.Deployer.Kind + " stays in the cluster"
	}
	why := cmp.Or(p.whyPaused(after), lifecycle.Of(after).WhyNotPruned(appliedBy(before, o)))
	if why != "" && p.mayPruneEarly(before, o) {
		why += ", if the cluster gets that setting before the rest of the change"
	}
	return why
}

// mayPruneEarly reports whether a controller may build a unit's new files, and prune an object, while the deployer
// still has its old settings. The same commit triggers both this unit and the unit that updates its deployer.
func (p *Pairs) mayPruneEarly(before *unit.Unit, o *manifest.Object) bool {
	after := p.successorOf(before)
	old := lifecycle.Of(before)
	return after != nil && len(after.Reads) > 0 && !lifecycle.IsRelease(after) && p.whyUninstalled(before) == "" &&
		old.WhyPaused() == "" && old.WhyNotPruned(appliedBy(before, o)) == ""
}

func appliedBy(u *unit.Unit, o *manifest.Object) lifecycle.Applied {
	return lifecycle.Applied{Object: o, IsChartCRD: u.IsChartCRD(o)}
}

// whyUninstalled says why a controller uninstalls a previous unit as a whole, even if it then applies it again.
// Pair calls it for every unit, so later calls only read the cache and are safe for concurrent use.
func (p *Pairs) whyUninstalled(before *unit.Unit) string {
	why, isKnown := p.uninstalled[before]
	if !isKnown && before.Deployer != nil {
		why = p.findWhyUninstalled(before)
		p.uninstalled[before] = why
	}
	return why
}

func (p *Pairs) findWhyUninstalled(before *unit.Unit) string {
	after := p.successorOf(before)
	if after == nil {
		if p.mayRemain(before) || p.whyKept(before.Parent, before.Deployer) != "" {
			return ""
		}
		return nameOfDeployer(before) + " is removed, and may delete it before another unit takes it over"
	}
	if why := lifecycle.WhyReinstalled(before, after); why != "" && p.whyPaused(after) == "" {
		return why
	}
	hasSameParent := p.successorOf(before.Parent) == after.Parent && p.whyUninstalled(before.Parent) == ""
	if !hasSameParent && p.whyMayDelete(before.Parent, deployerOf(before), before.Deployer) != "" {
		return nameOfDeployer(before) + " may be deleted while it moves to another unit"
	}
	return ""
}

// whyDeletedFirst says why an object that both states have is deleted, or may be, before it is applied again.
// An object that only moves to another unit is back at once, so that is reported only if data would be lost.
func (p *Pairs) whyDeletedFirst(e, previous *index.Entry) string {
	id := identityOf(e)
	holders := []*index.Entry{previous}
	for _, before := range p.clusters[inCluster{e.Unit().Cluster, id}] {
		holders = append(holders, before.named[id].namesakes[0])
	}
	for _, o := range holders {
		before := o.Unit()
		movesWithData := func() bool { return before.Name != e.Unit().Name && dataAtRisk(o) != "" }
		if p.whyUninstalled(before) == "" && !movesWithData() {
			continue
		}
		if why := p.whyMayDelete(before, id, o.Object()); why != "" {
			return why
		}
	}
	if dataAtRisk(previous) == "" {
		return ""
	}
	if p.leavesTemplates(e, previous) {
		return "it moves from the chart's templates to crds/, so the upgrade deletes it"
	}
	return p.whyScopeMayBeDeleted(previous)
}

// leavesTemplates reports whether a CRD moves from a chart's templates to its crds folder.
// Helm then deletes it, since a release's manifest does not include that folder.
func (p *Pairs) leavesTemplates(e, previous *index.Entry) bool {
	before, after := previous.Unit(), e.Unit()
	return lifecycle.IsRelease(before) && p.successorOf(before) == after && after.ChartCRDs[e.Document.Source] &&
		p.whyKept(before, previous.Object()) == ""
}

// whyMayDelete says why the controller of a previous unit may delete an object, whether or not another unit now has it.
func (p *Pairs) whyMayDelete(before *unit.Unit, id identity, o *manifest.Object) string {
	if before.Deployer == nil {
		return ""
	}
	why := p.whyUninstalled(before)
	if after := p.successorOf(before); why == "" && after != nil && !p.mayHold(after, id) {
		why = "it leaves " + nameOfDeployer(before) + ", which may prune it before another unit takes it over"
	}
	if why == "" || p.whyKept(before, o) != "" && !p.mayPruneEarly(before, o) {
		return ""
	}
	return why
}

// mayHold reports whether a current unit has an object, or could not be built in full and so may have it.
func (p *Pairs) mayHold(u *unit.Unit, id identity) bool {
	read := func() sets.Set[identity] {
		identities := sets.New[identity]()
		for _, e := range p.indexOf(u).ReadInput() {
			identities.Insert(identityOf(e))
		}
		return identities
	}
	return u.Missing != unit.Nothing || p.identities.Get(u, read).Has(id)
}

func deployerOf(u *unit.Unit) identity {
	namespace := cmp.Or(u.Deployer.Namespace(), u.Parent.Namespace, "default")
	return identity{u.Deployer.GroupKind(), namespace, u.Deployer.Name()}
}

func nameOfDeployer(u *unit.Unit) string {
	id := deployerOf(u)
	return finding.Resource{Kind: id.kind.Kind, Namespace: id.namespace, Name: id.name}.String()
}
