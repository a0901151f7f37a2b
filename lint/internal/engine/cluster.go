package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/plan"
	"github.com/slipway-krm/slipway/openapi"
)

// clusterRun is the part of a run that judges one cluster.
type clusterRun struct {
	*run
	cluster *check.Cluster
	// name identifies the cluster from one run to the next. It need not be unique.
	name string
}

// startCluster prepares to judge a cluster, and records the objects that it already has.
func (r *run) startCluster(cluster *unit.Cluster, catalog *openapi.Catalog, objects *index.Index) *clusterRun {
	c := &clusterRun{
		run:     r,
		cluster: &check.Cluster{Run: r.shared, Catalog: catalog, Index: objects, OwnUnits: cluster.Units},
	}
	if len(cluster.Units) > 0 {
		c.name = cluster.Units[0].Name
	}
	for _, e := range objects.ReadExisting() {
		c.recordPresent(e, e.Object())
	}
	return c
}

// judgeCluster runs the families on a cluster's objects. It returns nil if the context is cancelled.
func (r *run) judgeCluster(ctx context.Context, cluster *unit.Cluster, catalog *openapi.Catalog) []stage.Outcome {
	objects := r.reader.Index(catalog, cluster.Documents, r.existing)
	c := r.startCluster(cluster, catalog, objects)
	outcomes, err := parallel.Try(ctx, objects.Input, func(document *index.Document) ([]stage.Outcome, error) {
		if r.job.Done != nil {
			defer r.job.Done()
		}
		return c.judgeDocument(document), nil
	})
	if err != nil {
		return nil
	}
	complete := objects.Complete(index.ClusterInfo{
		Units:      cluster.Units,
		AllUnits:   r.shared.Units,
		AllObjects: r.shared.AllObjects,
	})
	for _, family := range r.families {
		if ctx.Err() != nil {
			return nil
		}
		if family.Finish != nil {
			outcomes = append(outcomes, stage.Each(family.Finish(c.cluster, complete)...))
		}
	}
	return slices.Concat(outcomes...)
}

// judgeDocument judges a document's objects. It parses the document only if the memo lacks something about it.
func (c *clusterRun) judgeDocument(document *index.Document) []stage.Outcome {
	parse := sync.OnceValue(document.Parse)
	entries := document.Read(parse)
	parts := make([][]stage.Outcome, len(entries))
	parallel.Each(len(entries), func(i int) {
		parts[i] = c.judgeObject(&entries[i], func() *manifest.Object { return parse().Objects[i] })
	})
	outcomes := slices.Concat(parts...)
	if len(document.Findings) == 0 {
		return outcomes
	}
	unreadable := len(document.Unreadable()) > 0
	if unreadable {
		c.pairs.MarkIncomplete(document.Unit)
	}
	if !c.job.Judges(document.Document) {
		return outcomes
	}
	findings := document.Unit.Downgrade(document.Findings)
	return slices.Insert(outcomes, 0, stage.Outcome{Unit: document.Unit, Findings: findings, CutShort: unreadable})
}

// recordPresent records an object that counts as present but is not judged.
func (c *clusterRun) recordPresent(e *index.Entry, object *manifest.Object) {
	e.Record(index.Present, c.cluster.NewSubject(e, object).Record(c.families))
}

// judgeObject returns the outcome for one object, or nil if there is nothing to report.
func (c *clusterRun) judgeObject(e *index.Entry, object func() *manifest.Object) []stage.Outcome {
	switch {
	case !e.IsSent(object):
		return nil
	case !c.job.Judges(e.Document.Document):
		c.pairs.PreviousOf(e) // marks the previous state as kept, so that the plan does not delete it
		c.recordPresent(e, object())
		return nil
	case e.IsSkipped(object):
		c.pairs.PreviousOf(e) // likewise
		fallthrough
	case c.skip.Has(e.GroupVersionKind):
		c.recordPresent(e, object())
		c.count(stage.Counts{Skipped: 1})
		return nil
	case c.SettlePolicy.Unlinted:
		c.count(stage.Counts{Objects: 1})
		return []stage.Outcome{{Unchecked: true}}
	}
	outcome := c.checkObject(e, object)
	if len(outcome.Findings) == 0 && !outcome.CutShort && outcome.Change == nil {
		return nil
	}
	return []stage.Outcome{outcome}
}

// checkObject runs the families on an object that is applied, and adds the object to the counts and the plan.
func (c *clusterRun) checkObject(e *index.Entry, object func() *manifest.Object) stage.Outcome {
	previous := c.pairs.PreviousOf(e)
	kind := c.cluster.Catalog.Lookup(e.GroupVersionKind)
	step := plan.Step{Entry: e, Previous: previous, Skipped: c.pairs.WhySkipped(e, previous, object)}
	if step.Skipped != "" {
		previous = nil // it is applied only to a cluster that lacks it
	}
	judged := c.verdictOn(e, object, previous)
	outcome := stage.Outcome{
		Unit:      e.Unit(),
		Findings:  judged.Findings,
		Notices:   judged.Notices,
		CutShort:  judged.Unserved || judged.CutShort,
		Unchecked: kind == nil && !judged.Unserved,
	}
	if judged.Unserved {
		e.Record(index.Present, judged.Facts)
	} else {
		e.Record(index.Checked, judged.Facts)
		for i := range c.families {
			if relate := c.families[i].Relate; relate != nil {
				outcome.Findings = append(slices.Clip(outcome.Findings), relate(c.cluster, e)...)
			}
		}
	}
	if c.job.Plan {
		step.ApplyEffect = judged.ApplyEffect
		step.Difference = judged.difference
		outcome.Change = c.pairs.ChangeOf(step)
	}
	counts := stage.Counts{Objects: 1, UnjudgedValues: judged.UnjudgedValues}
	if kind.Project() != "" {
		counts.StructureOnly = 1
	}
	c.count(counts)
	return outcome
}
