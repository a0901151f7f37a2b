// Package settle makes a report's findings out of those of all other stages. It
// places each on the line that its author can change, applies severities and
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
	// Units have the findings of building them, and the source maps.
	Units []*unit.Unit
	// Unchosen are the run's other units, which only tell what is secret.
	Unchosen  []*unit.Unit
	Judgement stage.Judgement
	// Exploration has the findings of the charts' variants.
	Exploration stage.Exploration
	// Others are the findings of the remaining stages, such as rendering.
	Others []finding.Finding
	// Commented are the files that were read and may have ignore comments.
	Commented []*yamltext.Source
	// Order is that of the input's files.
	Order  unit.Order
	Policy stage.Policy
	// PolicyWith gives the policy as the settings of some functions change it, or nil. It may be nil itself.
	PolicyWith func(...unit.Function) *stage.Policy
	// Baseline has the findings to leave out. It may be nil.
	Baseline *Baseline
	// Excludes reports whether the user has excluded a file that a builder led to. It may be nil.
	Excludes   func(path string) bool
	PassedOver int
}

// Result is what a report is written from.
type Result struct {
	Findings []finding.Settled
	Changes  []finding.Change
	Summary  finding.Summary
	Failed   bool

	// entries has all findings, and reported those that Findings was made from.
	entries, reported []*entry
}

// entry is a finding on its way through this stage.
type entry struct {
	finding.Finding
	unit     *unit.Unit
	policy   *stage.Policy
	severity finding.Severity
	// location is where the author can change it, and hostIndex the object's position in that file if a host gave one.
	location  finding.Location
	hostIndex int
	// order is that of the place's file in the input.
	order int
	// madeFrom is the file that a host says that the text was made from.
	madeFrom string
	// public says that the place's line may be shown. secretWords must not be repeated,
	// and neither must passwords, which the field's own name or text shows to be such.
	public                 bool
	secretWords, passwords []string
	// isBuilt says that a builder made the text that was judged.
	isBuilt bool
	// isRevised says that the builder has made the finding unchecked.
	isRevised bool
	// typedIn names the object that the place is in, if that is not the one that was judged.
	typedIn unit.ObjectName
	// names are those by which the field is compared with a baseline's.
	names fieldNames
	home  home
	// variant is nil unless exploring has made the finding.
	variant *finding.Variant
}

func (e *entry) unitName() string {
	if e.unit == nil {
		return ""
	}
	return e.unit.Name
}

// findHome also gives the entry a unit, if it has none and its text tells one.
func (e *entry) findHome(owners map[*yamltext.Source]*unit.Unit) {
	e.home = home{unit: e.unitName()}
	document := e.location.Span.Document
	if document == nil {
		return
	}
	if owner := owners[document.Source]; owner != nil && (e.unit == nil || e.unit == owner) {
		e.unit, e.home = owner, homeOf(owner, document.Source)
	}
}

// outcomeEntries is an outcome with its findings as entries.
type outcomeEntries struct {
	stage.Outcome
	entries, notices []*entry
}

// Settle runs the stage. It fails only if the context ends.
func Settle(ctx context.Context, in Input) (Result, error) {
	entries, result := in.judge(ctx, in.Baseline != nil)
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	reported := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.severity == finding.Off })
	if in.Baseline != nil {
		var old []*entry
		reported, old = in.Baseline.split(reported, residentsOf(in.Units))
		result.Summary.Old = len(condensed(old))
	}
	reported = condensed(reported)
	result.entries, result.reported = entries, reported
	secrets := unit.SecretsOf(slices.Concat(in.Units, in.Unchosen))
	result.Findings = append(result.Findings, parallel.Map(reported, func(e *entry) finding.Settled { return e.settled(secrets) })...)
	for _, e := range reported {
		if e.severity == finding.Error {
			result.Summary.Errors++
		} else {
			result.Summary.Warnings++
		}
	}
	deciding := result.Summary
	if in.Baseline != nil {
		deciding = in.Baseline.excuse(deciding, reported)
	}
	result.Failed = slices.ContainsFunc(reported, (*entry).fails) || failsWithoutFinding(deciding, in.Policy)
	return result, nil
}

// judge gives each finding its place and its severity. The result has the changes and the counts of objects.
func (in Input) judge(ctx context.Context, withNames bool) (entries []*entry, result Result) {
	groups, all := gather(in)
	location(ctx, all, withNames)
	written := comments{}
	for _, e := range all {
		e.severity = in.severityOf(e, written)
		if e.revise() {
			e.severity = in.severityOf(e, written)
		}
		e.order = e.fileOrder(in.Order)
	}
	counts := in.Judgement.Counts
	result = Result{Findings: []finding.Settled{}, Summary: finding.Summary{
		Objects: counts.Objects, Skipped: counts.Skipped, UnjudgedValues: counts.UnjudgedValues, StructureOnly: counts.StructureOnly,
		KubernetesVersion: in.Judgement.KubernetesVersion, PassedOver: in.PassedOver, Explored: in.Exploration.Summary,
	}}
	for _, g := range groups {
		entries = append(entries, result.add(g)...)
	}
	return withoutExploredRepeats(entries), result
}

// condensed has one entry for each fault, in the order of the input.
func condensed(entries []*entry) []*entry {
	// Of the units that share a fault, one may have stricter settings.
	slices.SortStableFunc(entries, func(a, b *entry) int { return b.weight() - a.weight() })
	entries = withoutRepeats(withoutTwins(entries))
	slices.SortStableFunc(entries, inInputOrder)
	return onePerKind(onePerNameOrVersion(onePerTemplateLine(entries)))
}

func gather(in Input) (groups []outcomeEntries, all []*entry) {
	var ofUnits, ofCalls []stage.Outcome
	owners, policies := unit.Owners(in.Units), map[*unit.Unit]*stage.Policy{}
	for _, u := range in.Units {
		ofUnits = append(ofUnits, stage.Outcome{Unit: u, Findings: u.Findings, Unchecked: u.Missing == unit.TheBuild, CutShort: u.Missing == unit.SomeObjects})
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
			e := &entry{Finding: f, unit: o.Unit, variant: o.Variant, location: f.Location(), names: fieldNames{f.Field(), f.Field()}}
			e.findHome(owners)
			e.policy = cmp.Or(o.Policy, policies[e.unit], &in.Policy)
			entries = append(entries, e)
		}
		all = append(all, entries...)
		return entries
	}
	others := stage.Each(slices.Concat(in.Others, in.commentFaults())...)
	for _, o := range slices.Concat(ofUnits, ofCalls, in.Judgement.Outcomes, others, in.explored()) {
		groups = append(groups, outcomeEntries{Outcome: o, entries: entriesOf(o, o.Findings), notices: entriesOf(o, o.Notices)})
	}
	return groups, all
}

func (in Input) policyWith(functions ...unit.Function) *stage.Policy {
	if in.PolicyWith == nil {
		return nil
	}
	return in.PolicyWith(functions...)
}

// add counts an outcome and takes its change, and returns the entries that it has to report.
func (r *Result) add(g outcomeEntries) []*entry {
	refused := slices.ContainsFunc(g.entries, func(e *entry) bool { return e.severity == finding.Error })
	silentlyCut := g.CutShort && !refused
	saysUnchecked := slices.ContainsFunc(g.entries, func(e *entry) bool { return finding.IsUnchecked(e.Rule().Name) })
	if g.Unchecked || silentlyCut || saysUnchecked && !g.IsCounted {
		r.Summary.Unchecked++
	}
	if g.Change != nil {
		change := *g.Change
		change.Refused, change.Unit = refused, secret.Masker{}.Mask(change.Unit)
		r.Changes = append(r.Changes, change)
	}
	// A notice blames an error that the user has silenced, and not one that a builder has taken back.
	isTakenBack := func(e *entry) bool { return e.isRevised || e.location.Quiet == finding.Error }
	if silentlyCut && !slices.ContainsFunc(g.entries, isTakenBack) {
		return slices.Concat(g.entries, g.notices)
	}
	return g.entries
}
