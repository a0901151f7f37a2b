package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// clusterInput is a cluster of which only the CRDs have been read.
type clusterInput struct {
	objects     *index.Index
	definitions []*index.Definition
	isRendered  bool
}

// clusterRun is the judgement of one cluster.
type clusterRun struct {
	*run
	cluster *check.Cluster
	// families is empty if linting is turned off.
	families []check.Family
}

// judgeCluster returns early, with nothing, if the context is cancelled.
func (r *run) judgeCluster(ctx context.Context, input clusterInput) []stage.Outcome {
	if ctx.Err() != nil {
		return nil
	}
	objects, catalog := input.objects, r.catalogFor(input)
	objects.SetCatalog(catalog.Catalog)
	c := &clusterRun{run: r, cluster: &check.Cluster{Run: r.shared, Catalog: catalog, Index: objects}}
	if !r.Settling.Unlinted {
		c.families = r.Families
	}
	for _, e := range objects.ReadExisting() {
		c.introduce(e, e.Object())
	}
	documents := make([][]stage.Outcome, len(objects.Input))
	parallel.Each(len(documents), func(i int) {
		if ctx.Err() != nil {
			return
		}
		documents[i] = c.judgeDocument(&objects.Input[i])
		if r.job.Done != nil {
			r.job.Done()
		}
	})
	if ctx.Err() != nil {
		return nil
	}
	outcomes, complete := slices.Concat(documents...), objects.Complete()
	for _, family := range c.families {
		if family.Finish != nil {
			outcomes = append(outcomes, stage.Each(family.Finish(c.cluster, complete)...)...)
		}
	}
	return outcomes
}

// judgeDocument parses the document only if the memo lacks something of it.
func (c *clusterRun) judgeDocument(document *index.Document) []stage.Outcome {
	parse := sync.OnceValue(document.Parse)
	entries := document.Read(parse)
	parts := make([][]stage.Outcome, len(entries)+1)
	if len(document.Findings) > 0 {
		unreadable := len(document.Unreadable()) > 0
		if unreadable {
			c.pairs.MarkIncomplete(document.Unit)
		}
		parts[0] = []stage.Outcome{{Unit: document.Unit, Findings: document.Findings, CutShort: unreadable}}
	}
	parallel.Each(len(entries), func(i int) {
		parts[i+1] = c.judgeObject(&entries[i], func() *manifest.Object { return parse().Objects[i] })
	})
	return slices.Concat(parts...)
}

// introduce records an object that counts as present but is not judged.
func (c *clusterRun) introduce(e *index.Entry, object *manifest.Object) {
	e.Record(index.Present, c.cluster.NewSubject(e, object).Record(c.families))
}

func (c *clusterRun) judgeObject(e *index.Entry, object func() *manifest.Object) []stage.Outcome {
	switch {
	case !e.IsSent(object):
		return nil
	case c.skip.Has(e.GroupVersionKind):
		c.introduce(e, object())
		c.count(stage.Counts{Skipped: 1})
		return nil
	case c.Settling.Unlinted:
		c.count(stage.Counts{Objects: 1})
		return []stage.Outcome{{Unchecked: true}}
	}
	previous := c.pairs.PreviousOf(e)
	own := c.verdictOn(e, object, previous)
	outcome := stage.Outcome{
		Unit:      e.Unit(),
		Findings:  own.Findings,
		Notices:   own.Notices,
		CutShort:  own.Unserved || len(own.Notices) > 0,
		Unchecked: own.kind == nil && !own.Unserved,
	}
	if own.Unserved {
		e.Record(index.Present, own.Facts)
	} else {
		e.Record(index.Checked, own.Facts)
		for i := range c.families {
			if relate := c.families[i].Relate; relate != nil {
				outcome.Findings = append(slices.Clip(outcome.Findings), relate(c.cluster, e)...)
			}
		}
	}
	if c.job.Plan {
		outcome.Change = c.pairs.ChangeOf(e, previous, own.applying, own.changed)
	}
	counts := stage.Counts{Objects: 1, UnjudgedValues: own.UnjudgedValues}
	if own.kind.Project() != "" {
		counts.StructureOnly = 1
	}
	c.count(counts)
	if len(outcome.Findings) == 0 && !outcome.CutShort && outcome.Change == nil {
		return nil
	}
	return []stage.Outcome{outcome}
}
