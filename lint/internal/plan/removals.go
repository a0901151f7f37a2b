package plan

import (
	"cmp"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/kindset"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// removal is an object that only the previous state has.
type removal struct {
	*index.Entry
	resource *finding.Resource
	// whyKept says why it stays in the cluster. It is empty if it is deleted.
	whyKept string
}

// Removals returns a deletion or a keep for each object that only the previous state has.
// It must be called after all current objects have been judged.
func (p *Pairs) Removals(skip *kindset.Set) (outcomes []stage.Outcome) {
	incomplete := p.incompleteUnits()
	var certain []removal
	for _, before := range p.previous {
		removals := p.removalsFrom(before, skip)
		if len(removals) > 0 && p.mayRemain(before.Unit) {
			outcomes = append(outcomes, p.warnOfWithheld(before, len(removals))...)
			continue
		}
		targetOf := func(r removal) *unit.Unit {
			if r.whyKept != "" {
				return nil // it is safe either way
			}
			return p.mayMoveTo(incomplete, before.Unit, identityOf(r.Entry))
		}
		for _, moved := range group.By(removals, targetOf) {
			if target := targetOf(moved[0]); target == nil {
				certain = append(certain, moved...)
			} else {
				outcomes = append(outcomes, warnOfPossibleMove(before, target, moved))
			}
		}
	}
	scopes := deletedScopes(certain)
	for _, r := range certain {
		outcomes = append(outcomes, stage.Outcome{Change: p.changeOfRemoval(r, scopes)})
	}
	return outcomes
}

func (p *Pairs) removalsFrom(before *previousUnit, skip *kindset.Set) (removals []removal) {
	for _, earlier := range before.objects {
		o := earlier.namesakes[0]
		// If its unit has no successor, the object may still be deployed as part of another.
		hasMoved := p.later[before.Unit] == nil && isAmong(o, &p.notGone) || p.adopted.covers(o)
		if !earlier.stays.Load() && !hasMoved && !skip.Has(o.GroupVersionKind) && !o.IsSkipped(o.Object) {
			removals = append(removals, removal{o, p.resourceOf(o), p.whyKept(before.Unit, o.Object())})
		}
	}
	return removals
}

func (p *Pairs) changeOfRemoval(r removal, scopes map[deletionScope]*finding.Resource) *finding.Change {
	change := &finding.Change{Action: finding.Delete, Resource: r.resource, Unit: p.nameOf(r.Unit())}
	if r.whyKept != "" {
		namespace, kind := scopesOf(r.Entry)
		deleted := cmp.Or(scopes[namespace], scopes[kind])
		if deleted == nil {
			change.Action = finding.Keep
			change.Reason = r.whyKept
			return change
		}
		change.Reason = deleted.String() + " is deleted"
	}
	change.Warning = dataAtRisk(r.Entry)
	return change
}

// nameOf returns a previous unit's current name, so that a removal is listed with the unit's other changes.
func (p *Pairs) nameOf(before *unit.Unit) string {
	if later := p.later[before]; len(later) == 1 {
		return later[0].Name
	}
	return before.Name
}
