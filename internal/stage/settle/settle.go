// Package settle turns the findings of all other stages into those of a report. It
// locates each on the line that its author can change, applies severities and
// exemptions, drops repeats, and shows text only where it is known to hold no secret.
package settle

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Input is all that the earlier stages have found.
type Input struct {
	// Units carry the findings of their builds, and their source maps.
	Units []*unit.Unit
	// Unchosen are the run's other units, which only help to tell which values are secret.
	Unchosen  []*unit.Unit
	Judgement stage.Judgement
	// Exploration has the findings of the charts' variants.
	Exploration stage.Exploration
	// Others are the findings of the remaining stages, such as rendering.
	Others []finding.Finding
	// Commented are the files that were read and may have ignore comments.
	Commented []*yamltext.Source
	// Order is the order of the input's files.
	Order  unit.Order
	Policy stage.Policy
	// PolicyWith returns the policy as the lint settings of some functions change it, or nil if they do not.
	// The field itself may be nil.
	PolicyWith func(...unit.Function) *stage.Policy
	// Baseline has the findings to leave out. It may be nil.
	Baseline *Baseline
	// Excludes reports whether the user has excluded a file that a builder led to. It may be nil.
	Excludes func(path string) bool
	// PassedOver is copied to the summary.
	PassedOver int
}

// Result is what a report is written from.
type Result struct {
	Findings []finding.Settled
	Changes  []finding.Change
	Summary  finding.Summary
	Failed   bool

	// entries holds all findings, and reported holds the ones that Findings was made from.
	entries, reported []*entry
}

// outcomeEntries is an outcome with its findings as entries.
type outcomeEntries struct {
	stage.Outcome
	entries, notices []*entry
}

// Settle runs the stage. It fails only if the context ends.
func Settle(ctx context.Context, in Input) (Result, error) {
	entries, result := in.classify(ctx, in.Baseline != nil)
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	reported := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.severity == finding.Off })
	if in.Baseline != nil {
		var old []*entry
		reported, old = in.Baseline.split(reported, inventoryOf(in.Units))
		result.Summary.Old = len(condensed(old))
	}
	reported = condensed(reported)
	result.entries = entries
	result.reported = reported
	secrets := unit.NewSecrets(slices.Concat(in.Units, in.Unchosen))
	settled := parallel.Map(reported, func(e *entry) finding.Settled { return e.settled(secrets) })
	result.Findings = append(result.Findings, settled...)
	for _, e := range reported {
		if e.severity == finding.Error {
			result.Summary.Errors++
		} else {
			result.Summary.Warnings++
		}
	}
	deciding := result.Summary
	if in.Baseline != nil {
		deciding = in.Baseline.withoutOldUnchecked(deciding, reported)
	}
	result.Failed = slices.ContainsFunc(reported, (*entry).fails) || failsWithoutFinding(deciding, in.Policy)
	return result, nil
}

// classify gives each finding its location and its severity. The result has only the changes and the counts of objects.
func (in Input) classify(ctx context.Context, withNames bool) (entries []*entry, result Result) {
	groups, all := gather(in)
	locateAll(ctx, all, withNames)
	ignores := comments{}
	for _, e := range all {
		e.severity = in.severityOf(e, ignores)
		if e.revise() {
			e.severity = in.severityOf(e, ignores)
		}
		e.order = e.fileOrder(in.Order)
	}
	counts := in.Judgement.Counts
	result = Result{Findings: []finding.Settled{}, Summary: finding.Summary{
		Objects:           counts.Objects,
		Skipped:           counts.Skipped,
		UnjudgedValues:    counts.UnjudgedValues,
		StructureOnly:     counts.StructureOnly,
		KubernetesVersion: in.Judgement.KubernetesVersion,
		PassedOver:        in.PassedOver,
		Explored:          in.Exploration.Summary,
	}}
	for _, g := range groups {
		entries = append(entries, result.add(g)...)
	}
	return withoutExploredRepeats(entries), result
}

// condensed returns one entry for each fault, in the order of the input.
func condensed(entries []*entry) []*entry {
	// Of the units that share a fault, one may have stricter settings.
	slices.SortStableFunc(entries, func(a, b *entry) int { return b.weight() - a.weight() })
	entries = withoutRepeats(withoutRefCopies(entries))
	slices.SortStableFunc(entries, inInputOrder)
	return onePerKind(onePerNameOrVersion(onePerTemplateLine(entries)))
}

// gather makes an entry of each finding of the input. It returns the entries by outcome, and in one list.
func gather(in Input) (groups []outcomeEntries, all []*entry) {
	var ofUnits, ofCalls []stage.Outcome
	owners := unit.Owners(in.Units)
	policies := map[*unit.Unit]*stage.Policy{}
	for _, u := range in.Units {
		ofUnits = append(ofUnits, stage.Outcome{
			Unit:      u,
			Findings:  u.Findings,
			Unchecked: u.Missing == unit.TheBuild,
			CutShort:  u.Missing == unit.SomeObjects,
		})
		hasScope := func(f unit.Function) bool { return f.Scope != nil }
		policies[u] = in.policyWith(slices.DeleteFunc(slices.Clone(u.Functions), hasScope)...)
		for _, call := range u.Calls {
			atCall := u.AsOf(unit.Merge(call.Input, call.Output))
			maps.Copy(owners, unit.Owners([]*unit.Unit{atCall}))
			policies[atCall] = in.policyWith(call.Function)
			ofCalls = append(ofCalls, stage.Outcome{Unit: atCall, Findings: atCall.Findings})
		}
	}
	entriesOf := func(o stage.Outcome, findings []finding.Finding) (entries []*entry) {
		for _, f := range findings {
			e := &entry{
				Finding:  f,
				unit:     o.Unit,
				variant:  o.Variant,
				location: f.Location(),
				names:    fieldNames{f.Field(), f.Field()},
			}
			e.findHome(owners)
			e.policy = cmp.Or(o.Policy, policies[e.unit], &in.Policy)
			entries = append(entries, e)
		}
		all = append(all, entries...)
		return entries
	}
	others := stage.Each(slices.Concat(in.Others, in.commentFaults())...)
	for _, o := range slices.Concat(ofUnits, ofCalls, in.Judgement.Outcomes, others, in.explored()) {
		groups = append(groups, outcomeEntries{
			Outcome: o,
			entries: entriesOf(o, o.Findings),
			notices: entriesOf(o, o.Notices),
		})
	}
	return groups, all
}

func (in Input) policyWith(functions ...unit.Function) *stage.Policy {
	if in.PolicyWith == nil {
		return nil
	}
	return in.PolicyWith(functions...)
}

// add counts an outcome and records its change. It returns the outcome's entries that are to be reported.
func (r *Result) add(g outcomeEntries) []*entry {
	refused := slices.ContainsFunc(g.entries, func(e *entry) bool { return e.severity == finding.Error })
	silentlyCut := g.CutShort && !refused
	saysUnchecked := slices.ContainsFunc(g.entries, (*entry).isUnchecked)
	if g.Unchecked || silentlyCut || saysUnchecked && !g.IsCounted {
		r.Summary.Unchecked++
	}
	if g.Change != nil {
		change := *g.Change
		change.Refused = refused
		change.Unit = secret.Masker{}.Mask(change.Unit)
		r.Changes = append(r.Changes, change)
	}
	// A notice is about an error that the user has silenced, not about one that a builder has downgraded.
	isDowngraded := func(e *entry) bool { return e.isRevised || e.location.QuietUpTo == finding.Error }
	if silentlyCut && !slices.ContainsFunc(g.entries, isDowngraded) {
		return slices.Concat(g.entries, g.notices)
	}
	return g.entries
}
