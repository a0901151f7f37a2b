package settle

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Baseline is what an earlier state's report had. A run that is given one reports only what is new.
type Baseline struct {
	findings  []mark
	units     map[string]bool
	unchecked int
}

// NewBaseline settles the findings of the earlier state, which may have been judged in several ways. What they share counts once.
func NewBaseline(ways ...Input) *Baseline {
	b, kept := &Baseline{units: map[string]bool{}}, map[mark]int{}
	for _, in := range ways {
		entries, result := in.judge(true)
		b.unchecked = max(b.unchecked, result.Summary.Unchecked)
		for _, u := range in.Units {
			b.units[u.Name] = true
		}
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
	byContent, byIndex  identity
	unit, file, message string
}

func (e *entry) mark() mark {
	return mark{e.identity(e.names.byContent), e.identity(e.names.byIndex), e.unitName(), e.place.File, e.Message()}
}

// likenesses each keep a part of a mark. Closer matches are made first, so that of two
// findings with one identity it is the added one that is left over.
var likenesses = []func(mark) mark{
	func(m mark) mark { return mark{byContent: m.byContent, unit: m.unit, file: m.file, message: m.message} },
	func(m mark) mark { return mark{byContent: m.byContent, unit: m.unit} },
	func(m mark) mark { return mark{byIndex: m.byIndex, unit: m.unit} },
	func(m mark) mark { return mark{byContent: m.byContent} },
	func(m mark) mark { return mark{byIndex: m.byIndex} },
}

// split tells the new entries from the old. Each earlier finding excuses one entry.
func (b *Baseline) split(entries []*entry) (fresh, old []*entry) {
	marks, isOld, used := make([]mark, len(entries)), make([]bool, len(entries)), make([]bool, len(b.findings))
	for i, e := range entries {
		marks[i] = e.mark()
	}
	oldFaults := map[fault]bool{}
	for _, part := range likenesses {
		unused := map[mark][]int{}
		for i, m := range b.findings {
			if !used[i] {
				unused[part(m)] = append(unused[part(m)], i)
			}
		}
		for i, m := range marks {
			if matches := unused[part(m)]; !isOld[i] && len(matches) > 0 {
				isOld[i], used[matches[0]], unused[part(m)] = true, true, matches[1:]
				oldFaults[entries[i].fault()] = true
			}
		}
	}
	for i, e := range entries {
		// A new overlay is not to blame for the old faults of its base.
		if isOld[i] || !b.units[e.unitName()] && oldFaults[e.fault()] {
			old = append(old, e)
		} else {
			fresh = append(fresh, e)
		}
	}
	return fresh, old
}

// excuse gives the summary by which the run fails: one without unchecked objects, unless some are new.
func (b *Baseline) excuse(summary Summary, fresh []*entry) Summary {
	if summary.Unchecked <= b.unchecked && !slices.ContainsFunc(fresh, func(e *entry) bool { return finding.IsUnchecked(e.Rule().Name) }) {
		summary.Unchecked = 0
	}
	return summary
}
