package settle

import (
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Baseline is what an earlier state's report had. A run that is given one reports only what is new.
type Baseline struct {
	findings  []mark
	residents *residents
	unchecked int
}

// NewBaseline settles the findings of the earlier state, which may have been judged in several ways. What they share counts once.
func NewBaseline(ctx context.Context, ways ...Input) *Baseline {
	b, kept := &Baseline{}, map[mark]int{}
	for _, in := range ways {
		entries, result := in.judge(ctx, true)
		b.unchecked = max(b.unchecked, result.Summary.Unchecked)
		b.residents = residentsOf(in.Units)
		seen := map[mark]int{}
		for _, e := range entries {
			if e.severity == finding.Off {
				continue
			}
			m := e.mark()
			unworded := m
			unworded.message = "" // an update may be refused in other words than a creation
			seen[unworded]++
			if seen[unworded] > kept[unworded] {
				b.findings, kept[unworded] = append(b.findings, m), seen[unworded]
			}
		}
	}
	return b
}

// mark is all by which a finding may be known again.
type mark struct {
	byContent, byIndex identity
	home               home
	file, message      string
}

func (e *entry) mark() mark {
	return mark{e.identity(e.names.byContent), e.identity(e.names.byIndex), e.home, e.location.File, e.Message()}
}

// likeness is a way in which a finding may be an earlier one.
type likeness struct {
	// part is what the two must share.
	part func(mark) mark
	// earlier and later say which findings take part. Nil stands for all.
	earlier, later func(mark) bool
}

// likenesses has closer matches first, so that of two findings with one identity it is the added one that is left over.
func (b *Baseline) likenesses(now *residents) []likeness {
	hasLeft := func(m mark) bool { return !now.has(m.home, m.byContent.object) }
	hasArrived := func(m mark) bool { return !b.residents.has(m.home, m.byContent.object) }
	inNewUnit := func(m mark) bool { return !b.hasUnit(m.home.unit) }
	return []likeness{
		{part: func(m mark) mark { return mark{byContent: m.byContent, home: m.home, file: m.file, message: m.message} }},
		{part: func(m mark) mark { return mark{byContent: m.byContent, home: m.home} }},
		{part: func(m mark) mark { return mark{byIndex: m.byIndex, home: m.home} }},
		// A finding changes its home only together with its object.
		{part: func(m mark) mark { return mark{byContent: m.byContent} }, earlier: hasLeft, later: hasArrived},
		{part: func(m mark) mark { return mark{byIndex: m.byIndex} }, earlier: hasLeft, later: hasArrived},
		// A new overlay may be the only one that still shows a fault of its base.
		{part: func(m mark) mark { return mark{byContent: m.byContent, file: m.file} }, later: inNewUnit},
	}
}

func (b *Baseline) hasUnit(name string) bool { return b.residents.exists[home{unit: name}] }

// split tells the new entries from the old. Each earlier finding excuses one entry.
func (b *Baseline) split(entries []*entry, now *residents) (fresh, old []*entry) {
	marks, isOld, used := make([]mark, len(entries)), make([]bool, len(entries)), make([]bool, len(b.findings))
	for i, e := range entries {
		marks[i] = e.mark()
	}
	oldFaults := map[fault]bool{}
	for _, l := range b.likenesses(now) {
		unused := map[mark][]int{}
		for i, m := range b.findings {
			if !used[i] && (l.earlier == nil || l.earlier(m)) {
				unused[l.part(m)] = append(unused[l.part(m)], i)
			}
		}
		for i, m := range marks {
			if matches := unused[l.part(m)]; !isOld[i] && len(matches) > 0 && (l.later == nil || l.later(m)) {
				isOld[i], used[matches[0]], unused[l.part(m)] = true, true, matches[1:]
				oldFaults[entries[i].fault()] = true
			}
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

// excuse gives the summary by which the run fails: one without unchecked objects, unless some are new.
func (b *Baseline) excuse(summary finding.Summary, fresh []*entry) finding.Summary {
	if summary.Unchecked <= b.unchecked && !slices.ContainsFunc(fresh, func(e *entry) bool { return finding.IsUnchecked(e.Rule().Name) }) {
		summary.Unchecked = 0
	}
	return summary
}
