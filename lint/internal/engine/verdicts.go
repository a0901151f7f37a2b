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
	for _, v := range known.list {
		if v.Reads.HoldIn(c.cluster) {
			v.Findings = readdressed(v.Findings, e.Document.Document)
			v.Notices = readdressed(v.Notices, e.Document.Document)
			return v
		}
	}
	judged := c.judge(e, object(), previous)
	// A difference rests on the secrets of the whole run and on the unit's controller, which no key covers.
	if judged.difference.IsNone() && !judged.DependsOnFile {
		known.list = slices.Insert(known.list[:min(len(known.list), maxVariants-1)], 0, judged)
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
		site := f.Site()
		site.File, site.Span = to.Source.Name, site.Span.In(to)
		moved = append(moved, f.At(site))
	}
	return moved
}
