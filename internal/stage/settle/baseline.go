package settle

import (
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Baseline holds the findings of an earlier state. A run that is given one reports only the new findings.
type Baseline struct {
	findings  []fingerprint
	inventory *inventory
	unchecked int
}

// NewBaseline settles the findings of the earlier state. That state may have been judged more than once, with an
// Input for each time. A finding that several inputs share counts once.
func NewBaseline(ctx context.Context, inputs ...Input) *Baseline {
	b := &Baseline{}
	kept := map[fingerprint]int{}
	for _, in := range inputs {
		entries, result := in.classify(ctx, true)
		b.unchecked = max(b.unchecked, result.Summary.Unchecked)
		b.inventory = inventoryOf(in.Units)
		seen := map[fingerprint]int{}
		for _, e := range entries {
			if e.severity == finding.Off {
				continue
			}
			f := e.fingerprint()
			unworded := f
			unworded.message = "" // an update may be refused in other words than a creation
			seen[unworded]++
			if seen[unworded] > kept[unworded] {
				b.findings = append(b.findings, f)
				kept[unworded] = seen[unworded]
			}
		}
	}
	return b
}

// fingerprint is all that can be used to recognise a finding in another state of the input.
type fingerprint struct {
	byContent, byIndex identity
	home               home
	file, message      string
}

func (e *entry) fingerprint() fingerprint {
	return fingerprint{
		byContent: e.identity(e.names.byContent),
		byIndex:   e.identity(e.names.byIndex),
		home:      e.home,
		file:      e.location.File,
		message:   e.Message(),
	}
}

// matcher is one way of matching a finding with an earlier one.
type matcher struct {
	// part returns the fields that the two findings must share.
	part func(fingerprint) fingerprint
	// earlier and later select the findings that may be matched in this way. Nil selects all.
	earlier, later func(fingerprint) bool
}

// matchers lists the closest matches first. So if two findings have one identity and only one existed before,
// it is the added finding that is left over.
func (b *Baseline) matchers(now *inventory) []matcher {
	hasLeft := func(f fingerprint) bool { return !now.has(f.home, f.byContent.object) }
	hasArrived := func(f fingerprint) bool { return !b.inventory.has(f.home, f.byContent.object) }
	inNewUnit := func(f fingerprint) bool { return !b.hasUnit(f.home.unit) }

	exactly := func(f fingerprint) fingerprint {
		return fingerprint{byContent: f.byContent, home: f.home, file: f.file, message: f.message}
	}
	byContentAndHome := func(f fingerprint) fingerprint { return fingerprint{byContent: f.byContent, home: f.home} }
	byIndexAndHome := func(f fingerprint) fingerprint { return fingerprint{byIndex: f.byIndex, home: f.home} }
	byContent := func(f fingerprint) fingerprint { return fingerprint{byContent: f.byContent} }
	byIndex := func(f fingerprint) fingerprint { return fingerprint{byIndex: f.byIndex} }
	byContentAndFile := func(f fingerprint) fingerprint { return fingerprint{byContent: f.byContent, file: f.file} }

	return []matcher{
		{part: exactly},
		{part: byContentAndHome},
		{part: byIndexAndHome},
		// A finding moves to another unit or file only together with its object.
		{part: byContent, earlier: hasLeft, later: hasArrived},
		{part: byIndex, earlier: hasLeft, later: hasArrived},
		// A new overlay may be the only one that still shows a fault of its base.
		{part: byContentAndFile, later: inNewUnit},
	}
}

func (b *Baseline) hasUnit(name string) bool { return b.inventory.exists[home{unit: name}] }

// split separates the new entries from the old. Each earlier finding matches at most one entry.
func (b *Baseline) split(entries []*entry, now *inventory) (fresh, old []*entry) {
	fingerprints := make([]fingerprint, len(entries))
	for i, e := range entries {
		fingerprints[i] = e.fingerprint()
	}
	isOld := make([]bool, len(entries))
	used := make([]bool, len(b.findings))
	oldFaults := map[fault]bool{}
	for _, matcher := range b.matchers(now) {
		unused := map[fingerprint][]int{}
		for i, f := range b.findings {
			if !used[i] && (matcher.earlier == nil || matcher.earlier(f)) {
				unused[matcher.part(f)] = append(unused[matcher.part(f)], i)
			}
		}
		for i, f := range fingerprints {
			key := matcher.part(f)
			matches := unused[key]
			if isOld[i] || len(matches) == 0 || matcher.later != nil && !matcher.later(f) {
				continue
			}
			isOld[i] = true
			used[matches[0]] = true
			unused[key] = matches[1:]
			oldFaults[entries[i].fault()] = true
		}
	}
	for i, e := range entries {
		// A new overlay is not to blame for the old faults of its base.
		if isOld[i] || !b.hasUnit(e.unitName()) && oldFaults[e.fault()] {
			old = append(old, e)
		} else {
			fresh = append(fresh, e)
		}
	}
	return fresh, old
}

// withoutOldUnchecked returns the summary that decides whether the run fails.
// It counts no unchecked objects unless some are new.
func (b *Baseline) withoutOldUnchecked(summary finding.Summary, fresh []*entry) finding.Summary {
	if summary.Unchecked <= b.unchecked && !slices.ContainsFunc(fresh, (*entry).isUnchecked) {
		summary.Unchecked = 0
	}
	return summary
}
