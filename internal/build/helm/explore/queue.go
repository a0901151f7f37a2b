package explore

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// attempt is a change that waits to be tried on top of a variant.
type attempt struct {
	base   *trial
	change Variant
	// target is the branch that the attempt is meant to take, or zero. The attempt is dropped once that is taken.
	target templates.Branch
	// enclosing turns on the mappings that contain the change's values, in case it has no effect without them.
	enclosing Variant
	// files are the rendered files that the change affects, if they are known.
	files []*templates.File
}

// rank says how likely an attempt is to show something new. The lower ones come first.
type rank int

const (
	// urgent is a switch, the first time that it is met.
	urgent rank = iota
	// early is the best sample for a value, and two switches that share a condition.
	early
	// usual is the chart's other examples, and what else a condition may need.
	usual
	// paired is two blocks of one template.
	paired
	// thorough is all else.
	thorough
	ranks
)

// maxSteps is what each rank may spend, so that a large chart still gets some attempts of each.
// A million steps take about a third of a second.
var maxSteps = [ranks]int64{
	urgent:   24_000_000,
	early:    16_000_000,
	usual:    6_000_000,
	paired:   4_000_000,
	thorough: 2_000_000,
}

// batchSize is how many groups of attempts are tried in parallel.
// It is fixed, so that the result is the same on any number of cores.
const batchSize = 8

// queue has the attempts that are yet to be made.
type queue struct {
	waiting [ranks][]attempt
	spent   [ranks]int64
	// taken has the branches that some trial has taken.
	taken map[templates.Branch]bool
}

func (q *queue) enqueue(r rank, a attempt) {
	r = min(r, thorough)
	q.waiting[r] = append(q.waiting[r], a)
}

func (q *queue) hasWork() bool {
	return slices.ContainsFunc(slices.Concat(q.waiting[:]...), func(a attempt) bool { return !q.taken[a.target] })
}

// next takes a batch of groups from the lowest rank that has both attempts and steps left.
func (s *search) next(upTo rank) ([][]attempt, rank) {
	for r := range upTo + 1 {
		if s.spent[r] >= maxSteps[r] {
			continue
		}
		if batch := s.take(r); len(batch) > 0 {
			return batch, r
		}
	}
	return nil, upTo
}

// take fills a batch from one rank. It takes one attempt per target, since its success makes the others needless.
func (s *search) take(r rank) (batch [][]attempt) {
	var later []attempt
	for len(s.waiting[r]) > 0 && len(batch) < batchSize {
		a := s.waiting[r][0]
		s.waiting[r] = s.waiting[r][1:]
		hasSameTarget := func(group []attempt) bool { return group[0].target == a.target }
		switch {
		case s.taken[a.target]:
		case a.target.Head != nil && slices.ContainsFunc(batch, hasSameTarget):
			later = append(later, a)
		default:
			batch = append(batch, s.groupWith(a, r))
		}
	}
	s.waiting[r] = append(s.waiting[r], later...)
	return batch
}
