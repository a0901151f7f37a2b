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

// verdict is an object's own verdict.
type verdict struct {
	check.Verdict
	// difference is that from the previous state, if a plan is asked for.
	difference plan.Difference
	// cluster names the one in which it was given.
	cluster string
}

// verdictKey is all that a verdict rests on, besides its look-ups.
type verdictKey struct {
	text, previous index.Text
	placement      check.Placement
	// compared says that the changed fields were asked for.
	compared bool
}

// variants are the verdicts of one key in clusters that answer their look-ups differently. The latest comes first.
type variants struct {
	sync.Mutex
	list []verdict
	// displaced has, by cluster, the latest that did not fit into the list. It is only for a job with more runs.
	displaced map[string]verdict
}

// find gives a verdict that holds in a cluster.
func (v *variants) find(c *clusterRun) (_ verdict, isFound bool) {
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

func (v *variants) add(c *clusterRun, judged verdict) {
	judged.cluster = c.name
	delete(v.displaced, c.name)
	if len(v.list) == maxVariants {
		last := v.list[maxVariants-1]
		v.list = v.list[:maxVariants-1]
		if c.job.MoreRuns && last.cluster != c.name {
			if v.displaced == nil || len(v.displaced) >= len(c.job.Clusters) { // some of those clusters are gone
				v.displaced = map[string]verdict{}
			}
			v.displaced[last.cluster] = last
		}
	}
	v.list = slices.Insert(v.list, 0, judged)
}

// maxVariants keeps a text that stands in a thousand different clusters from being compared with each of them.
const maxVariants = 4

// verdictOn judges an object over its previous state, which may be nil.
// An update costs three times as much as a creation, so an unchanged object is first judged as new.
func (c *clusterRun) verdictOn(e *index.Entry, object func() *manifest.Object, previous *index.Entry) verdict {
	if previous != nil && previous.Text() == e.Text() {
		if asNew := c.recall(e, object, nil); !asNew.DependsOnPrevious {
			return asNew
		}
	}
	return c.recall(e, object, previous)
}

// recall takes a verdict from the memo, or judges the object and adds it.
func (c *clusterRun) recall(e *index.Entry, object func() *manifest.Object, previous *index.Entry) verdict {
	if !e.IsMemoised {
		return c.judge(e, object(), previous)
	}
	key := verdictKey{e.Text(), previous.Text(), c.cluster.PlacementOf(e), c.job.Plan && previous != nil}
	known := c.verdicts.Get(key, func() *variants { return &variants{} })
	known.Lock() // others with the same text wait, since that is less work than judging it too
	defer known.Unlock()
	if v, isFound := known.find(c); isFound {
		v.Findings = readdressed(v.Findings, e.Document.Document)
		v.Notices = readdressed(v.Notices, e.Document.Document)
		return v
	}
	judged := c.judge(e, object(), previous)
	// A difference rests on the secrets of the whole run and on the unit's controller, which no key covers.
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

// readdressed gives findings the same places in another document that has the same body.
func readdressed(findings []finding.Finding, to *yamltext.Document) (moved []finding.Finding) {
	for _, f := range findings {
		site := f.NodeLocation()
		site.File, site.Span = to.Source.Name, site.Span.In(to)
		moved = append(moved, f.At(site))
	}
	return moved
}
