package engine

import (
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/plan"
)

// verdict is an object's verdict, with what the memo needs to know about it.
type verdict struct {
	check.Verdict
	// difference is how the object differs from its previous state. It is set only if a plan is asked for.
	difference plan.Difference
	// cluster is the name of the cluster in which the object was judged.
	cluster string
}

// verdictKey is everything that a verdict depends on, besides its look-ups.
type verdictKey struct {
	text, previous index.TextKey
	placement      check.Placement
	// compared means that the changed fields were asked for.
	compared bool
}

// verdictSet holds the verdicts for one key. There may be several, since clusters answer look-ups differently.
type verdictSet struct {
	sync.Mutex
	// list has the most recent verdict first.
	list []verdict
	// displaced keeps each cluster's latest verdict that fell off the list. It is used only if more runs follow.
	displaced map[string]verdict
}

// find returns a verdict that is valid in a cluster.
func (v *verdictSet) find(c *clusterRun) (_ verdict, isFound bool) {
	if own, exists := v.displaced[c.name]; exists && own.Reads.HoldIn(c.cluster) {
		return own, true
	}
	for _, known := range v.list {
		if known.Reads.HoldIn(c.cluster) {
			return known, true
		}
	}
	return verdict{}, false
}

func (v *verdictSet) add(c *clusterRun, judged verdict) {
	judged.cluster = c.name
	delete(v.displaced, c.name)
	if len(v.list) == maxVerdicts {
		last := v.list[maxVerdicts-1]
		v.list = v.list[:maxVerdicts-1]
		if c.job.MoreRuns && last.cluster != c.name {
			if v.displaced == nil || len(v.displaced) >= len(c.job.Clusters) { // some of those clusters are gone
				v.displaced = map[string]verdict{}
			}
			v.displaced[last.cluster] = last
		}
	}
	v.list = slices.Insert(v.list, 0, judged)
}

// maxVerdicts keeps a text that appears in a thousand different clusters from being compared with each of them.
const maxVerdicts = 4

// verdictOn judges an object over its previous state, which may be nil.
// An update costs three times as much as a creation, so an unchanged object is first judged as new.
func (c *clusterRun) verdictOn(e *index.Entry, object func() *manifest.Object, previous *index.Entry) verdict {
	if previous != nil && previous.TextKey() == e.TextKey() {
		if asNew := c.memoisedVerdict(e, object, nil); !asNew.DependsOnPrevious {
			return asNew
		}
	}
	return c.memoisedVerdict(e, object, previous)
}

// memoisedVerdict takes a verdict from the memo, or judges the object and adds it.
func (c *clusterRun) memoisedVerdict(e *index.Entry, object func() *manifest.Object, previous *index.Entry) verdict {
	if !e.IsMemoised {
		return c.judge(e, object(), previous)
	}
	key := verdictKey{
		text:      e.TextKey(),
		previous:  previous.TextKey(),
		placement: c.cluster.PlacementOf(e),
		compared:  c.job.Plan && previous != nil,
	}
	known := c.verdicts.Get(key, func() *verdictSet { return &verdictSet{} })
	known.Lock() // other objects with the same text wait, since that is less work than judging them too
	defer known.Unlock()
	if v, isFound := known.find(c); isFound {
		v.Findings = readdressed(v.Findings, e.Document.Document)
		v.Notices = readdressed(v.Notices, e.Document.Document)
		return v
	}
	judged := c.judge(e, object(), previous)
	// A difference depends on the secrets of the whole run and on the unit's controller, which the key does not cover.
	if judged.difference.IsNone() && !judged.DependsOnFile {
		known.add(c, judged)
	}
	return judged
}

func (c *clusterRun) judge(e *index.Entry, object *manifest.Object, previous *index.Entry) verdict {
	s := c.cluster.NewSubject(e, object)
	if previous == nil {
		return verdict{Verdict: s.Judge(c.families, nil)}
	}
	judged := verdict{Verdict: s.Judge(c.families, previous.Object())}
	if c.job.Plan {
		judged.difference = c.pairs.Compare(s, e, previous)
	}
	return judged
}

// readdressed returns copies of findings at the same positions in another document that has the same body.
func readdressed(findings []finding.Finding, to *yamltext.Document) (moved []finding.Finding) {
	for _, f := range findings {
		at := f.NodeLocation()
		at.File = to.Source.Name
		at.Span = at.Span.In(to)
		moved = append(moved, f.At(at))
	}
	return moved
}
