package explore

import (
	"cmp"
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// search is the state of one call of Search. It changes only between batches, so the attempts of a batch may read it.
type search struct {
	Chart
	*trials
	queue
	// root is the release with the values that it requires, and without its heavy templates.
	// It is nil until some trial has finished.
	root *trial
	// heavyOff has the root's switches that only turn off heavy templates.
	heavyOff Variant

	// unreachedUses and unreachedHeads have what no finished trial has reached yet.
	unreachedUses  []valueUse
	unreachedHeads []*templates.Node
	// changedOn has the bases on which each path has been changed, by the path's key.
	changedOn map[string][]*trial
	// filesByPath is the cache of filesOf.
	filesByPath lazy.Map[string, []*templates.File]

	// learned has the trials that learn has seen.
	learned map[*trial]bool
	// firstToTake has, for each branch, the first small trial that took it without a fault.
	firstToTake map[templates.Branch]*trial
	// passed has the attempts that changed the output without a fault.
	passed []passedAttempt
	// faults has the smallest trial that shows each fault, and faultNames lists them in the order of their discovery.
	faults     map[string]*trial
	faultNames []string
}

func newSearch(ctx context.Context, chart Chart, try Try) *search {
	s := &search{
		Chart:         chart,
		trials:        newTrials(ctx, try, chart.Values),
		queue:         queue{taken: map[templates.Branch]bool{}},
		unreachedUses: chart.valueUses(),
		changedOn:     map[string][]*trial{},
		learned:       map[*trial]bool{},
		firstToTake:   map[templates.Branch]*trial{},
		faults:        map[string]*trial{},
	}
	for _, file := range chart.Templates {
		for _, branch := range file.Branches() {
			if !branch.Else {
				s.unreachedHeads = append(s.unreachedHeads, branch.Head)
			}
		}
	}
	return s
}

// start looks for the root, and plans the first attempts.
func (s *search) start() {
	unchanged := s.try(Variant{})
	for _, name := range unchanged.Faults {
		s.faults[name] = unchanged
	}
	furthest := s.getPastObstacles(unchanged)
	lighter := s.withoutHeavyTemplates(last(furthest))
	s.learn(last(lighter)) // alone and first, so that it becomes the root
	s.learn(slices.Concat(furthest, lighter)...)
	if s.root == nil { // some other change may get past the obstacle
		s.enqueueUses(unchanged)
	}
}

// takeAsRoot starts anew from a trial. It drops the waiting attempts, which only looked for a trial that finishes.
func (s *search) takeAsRoot(t *trial) {
	s.root = t
	s.waiting = [ranks][]attempt{}
	clear(s.changedOn)
	s.enqueueReleaseChanges(t)
}

// work tries the attempts up to some rank, and the attempts that they lead to.
func (s *search) work(upTo rank) {
	for batch, r := s.next(upTo); len(batch) > 0 && s.ctx.Err() == nil; batch, r = s.next(upTo) {
		before := s.steps.Load()
		results := slices.Concat(parallel.Map(batch, s.tryGroup)...)
		s.spent[r] += s.steps.Load() - before
		s.learn(slices.Concat(results...)...)
		for i, a := range slices.Concat(batch...) {
			if t := last(results[i]); t.isAsGoodAs(a.base) && !t.hasOutputOf(a.base) {
				s.passed = append(s.passed, passedAttempt{a, t})
			}
		}
	}
}

// tryAttempt returns all the trials that an attempt took. The last one got furthest.
func (s *search) tryAttempt(a attempt) []*trial {
	t := s.try(a.base.with(a.change))
	switch {
	case !t.finished() && t.obstacle() == a.base.obstacle():
		return []*trial{t}
	case t.finished() && a.enclosing.size() > 0 && t.hasOutputOf(s.try(a.base.Variant)):
		// The change had no effect. Its template may be shared by components, and have run only for another one.
		return append([]*trial{t}, s.getPastObstacles(s.try(t.with(a.enclosing)))...)
	}
	return s.getPastObstacles(t)
}

// learn notes what some trials have shown, and plans the attempts that they make possible.
func (s *search) learn(tried ...*trial) {
	// A fault may hide others, so a variant without one is the better base.
	slices.SortStableFunc(tried, func(a, b *trial) int {
		return cmp.Or(len(a.Faults)-len(b.Faults), a.size()-b.size())
	})
	for _, t := range tried {
		if s.learned[t] {
			continue
		}
		s.learned[t] = true
		for branch := range t.Trace.Taken() {
			s.taken[branch] = true
		}
		for _, name := range t.Faults {
			if s.faults[name] == nil {
				s.faultNames = append(s.faultNames, name)
			}
			if s.faults[name] == nil || t.size() < s.faults[name].size() {
				s.faults[name] = t
			}
		}
		if t.finished() {
			if s.root == nil {
				s.takeAsRoot(t)
			}
			s.noteBranches(t)
			s.enqueueUses(t)
			s.unreachedUses = slices.DeleteFunc(s.unreachedUses, func(u valueUse) bool { return u.isReachedBy(t) })
			s.enqueueConditions(t)
		}
	}
}
