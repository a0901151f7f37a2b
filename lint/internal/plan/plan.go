// Package plan works out what applying units over their previous state would do.
package plan

import (
	"fmt"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/kindset"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// ChangeOf is the change that a judged object makes. It is nil if that cannot be known.
func (p *Pairs) ChangeOf(e, previous *index.Entry, applying check.Applying, fields []finding.FieldChange) *finding.Change {
	u, isUpdated := e.Unit(), previous != nil && !applying.Replaces
	if e.Unfinished() || previous == nil && (p.mayLack(u) || p.released.covers(e)) {
		return nil
	}
	if !isUpdated && p.earlier[u] == nil && isAmong(e, &p.notNew) {
		return nil
	}
	change := &finding.Change{Action: finding.Create, Resource: p.resourceOf(e), Unit: u.Name}
	if previous == nil {
		return change
	}
	change.Action = finding.Unchanged
	if applying.CreatesOnce {
		return change
	}
	if len(fields) > 0 {
		change.Action, change.Fields, change.Recreated = finding.Update, fields, applying.Replaces
	}
	if applying.AlwaysRecreates {
		change.Recreated, change.Warning = true, takesData[[2]string{e.Group, e.Kind}]
	}
	return change
}

// resourceOf names an object in the namespace that its controller gives it.
func (p *Pairs) resourceOf(e *index.Entry) *finding.Resource {
	resource := &finding.Resource{APIVersion: e.APIVersion, Kind: e.Kind, Namespace: e.Namespace, Name: e.Name}
	if strings.ContainsAny(e.APIVersion+e.Kind+e.Namespace+e.Name, " \n") { // a damaged Secret's values may have run into it
		resource = secret.Name(e.Object())
	}
	if resource.Namespace == "" && e.Unit().Deployer != nil && e.StoredNamespace() != "" {
		resource.Namespace = e.Unit().Namespace
	}
	return p.secrets.CopiesIn(e.Unit()).MaskResource(resource)
}

var takesData = map[[2]string]string{
	{"", "Namespace"}:                                    "deletes everything in the namespace, with its data",
	{"", "PersistentVolumeClaim"}:                        "deletes the volume's data, unless its reclaim policy is Retain",
	{"", "PersistentVolume"}:                             "may delete the volume's data",
	{"apiextensions.k8s.io", "CustomResourceDefinition"}: "deletes every object of its kind, with their data",
}

// Deletions has a change for each object that only the previous state has. It must be called after all are judged.
func (p *Pairs) Deletions(skip *kindset.Set) (outcomes []stage.Outcome) {
	for _, before := range p.previous {
		var deletions []stage.Outcome
		for _, earlier := range before.objects {
			o := earlier.namesakes[0]
			isStray := p.later[before.Unit] == nil && isAmong(o, &p.notGone) || p.adopted.covers(o)
			if !earlier.stays.Load() && !isStray && !skip.Has(o.GroupVersionKind) {
				change := finding.Change{Action: finding.Delete, Resource: p.resourceOf(o), Unit: p.nameOf(before), Warning: takesData[[2]string{o.Group, o.Kind}]}
				deletions = append(deletions, stage.Outcome{Change: &change})
			}
		}
		if len(deletions) > 0 && p.mayRemain(before.Unit) {
			deletions = p.withheld(before, len(deletions))
		}
		outcomes = append(outcomes, deletions...)
	}
	return outcomes
}

// nameOf lists a deletion beside the other changes of its unit, also where that now has another name.
func (p *Pairs) nameOf(before *earlierUnit) string {
	if later := p.later[before.Unit]; len(later) == 1 {
		return later[0].Name
	}
	return before.Name
}

// withheld says why some deletions are not claimed, unless a unit that failed to build says so already.
func (p *Pairs) withheld(before *earlierUnit, count int) []stage.Outcome {
	later := p.later[before.Unit]
	if len(later) == 1 && later[0].Missing == unit.TheBuild {
		return nil
	}
	const message = "%d of the previous objects of %q may be deleted, or may be in what could not be read or built"
	return stage.Each(finding.New(finding.Unchecked, message, count, before.Name))
}

// GapWarnings has a warning for each previous unit that could not be read or built in full.
func (p *Pairs) GapWarnings() (outcomes []stage.Outcome) {
	for _, before := range p.previous {
		later := p.later[before.Unit]
		if len(before.gaps) == 0 || len(later) == 1 && later[0].Missing == unit.TheBuild {
			continue
		}
		// The cause's own words have not been through the settle stage, and could quote a secret.
		cause := before.gaps[0]
		help := fmt.Sprintf("the previous state has a finding of %s", cause.Rule().Name)
		if site := cause.Site(); site.File != "" {
			help += fmt.Sprintf(" at %s:%d", site.File, max(1, site.Span.Line))
		}
		const message = "the previous state of %q could not be read or built in full, so some objects were not compared with it"
		outcomes = append(outcomes, stage.Outcome{Unit: before.Unit, Findings: []finding.Finding{finding.New(finding.Unchecked, message, before.Name).WithHelp(help)}})
	}
	return outcomes
}
