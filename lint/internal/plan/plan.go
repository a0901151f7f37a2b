// Package plan works out what applying units over their previous state would do.
package plan

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// Step is what the lint stage has learnt of an object of the current state.
type Step struct {
	// Previous is nil for a new object.
	Entry, Previous *index.Entry
	// Skipped is the answer of WhySkipped.
	Skipped     string
	ApplyEffect check.ApplyEffect
	Difference  Difference
}

// ChangeOf returns the change that applying a judged object makes, or nil if that cannot be known.
func (p *Pairs) ChangeOf(step Step) *finding.Change {
	if !p.isKnown(step) {
		return nil
	}
	e := step.Entry
	fields := step.Difference.Fields
	change := &finding.Change{
		Action:   finding.Unchanged,
		Resource: p.resourceOf(e),
		Unit:     e.Unit().Name,
		Reason:   step.Skipped,
	}
	if step.Previous == nil || len(fields) > 0 {
		change.Reason = cmp.Or(change.Reason, p.whyPaused(e.Unit()))
	}
	switch {
	case change.Reason != "":
	case step.Previous == nil:
		change.Action = finding.Create
	case len(fields) > 0:
		change.Action = finding.Update
		change.Fields = fields
		change.Outline = step.Difference.Outline
		change.Recreated = step.ApplyEffect.IsForced
	case step.Difference.HasIgnored:
		change.Reason = "its controller is told to ignore the fields that differ"
	}
	if step.Previous != nil {
		p.markRecreated(change, step)
	}
	return change
}

// isKnown reports whether an object's change can be known. It cannot if the previous state may be in something that
// could not be built, or is judged under another unit.
func (p *Pairs) isKnown(step Step) bool {
	e := step.Entry
	u := e.Unit()
	if e.Unfinished() || step.Previous == nil && (p.mayLack(u) || p.released.covers(e)) {
		return false
	}
	isUpdated := step.Previous != nil && !step.ApplyEffect.Replaces
	return isUpdated || p.earlier[u] != nil || !isAmong(e, &p.notNew)
}

func (p *Pairs) markRecreated(change *finding.Change, step Step) {
	e := step.Entry
	if step.ApplyEffect.AlwaysRecreates {
		change.Recreated = p.whyPaused(e.Unit()) == "" && p.whyNotApplied(e.Unit(), e.Object, true) == ""
	} else if why := p.whyDeletedFirst(e, step.Previous); why != "" {
		change.Action = finding.Update
		change.Recreated = true
		change.Reason = why
	}
	if change.Recreated {
		change.Warning = dataAtRisk(step.Previous)
	}
}

// resourceOf names an object in the namespace that its controller gives it.
func (p *Pairs) resourceOf(e *index.Entry) *finding.Resource {
	resource := &finding.Resource{APIVersion: e.APIVersion, Kind: e.Kind, Namespace: e.Namespace, Name: e.Name}
	// The values of a damaged Secret may have run into its name.
	if strings.ContainsAny(e.APIVersion+e.Kind+e.Namespace+e.Name, " \n") {
		resource = secret.Name(e.Object())
	}
	if resource.Namespace == "" && e.Unit().Deployer != nil && e.StoredNamespace() != "" {
		resource.Namespace = e.Unit().Namespace
	}
	return p.secrets.CopiesIn(e.Unit()).MaskResource(resource)
}

var dataLossWarnings = map[schema.GroupKind]string{
	namespaceKind:                   "deletes everything in the namespace, with its data",
	{Kind: "PersistentVolumeClaim"}: "deletes the volume's data, unless its reclaim policy is Retain",
	{Kind: "PersistentVolume"}:      "may delete the volume's data",
	manifest.CRDKind:                "deletes every object of its kind, with their data",

	{Group: "postgresql.cnpg.io", Kind: "Cluster"}: "deletes the database's claims, with their data",
}

// dataAtRisk says which data is lost if an object is deleted. It returns "" if none is.
func dataAtRisk(e *index.Entry) string {
	if e.Group == "apps" && e.Kind == "StatefulSet" {
		if yamlnode.TextAt(e.Object().Node, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete" {
			return "deletes its pods' claims, with their data"
		}
	}
	return dataLossWarnings[e.GroupKind()]
}
