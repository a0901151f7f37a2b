// Package engine is the lint stage. It takes each object through the families of
// the rule table, and lets its tree go. It reads no file and builds nothing.
package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/kindset"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/plan"
	"github.com/slipway-krm/slipway/openapi"
)

// Engine implements stage.Linter.
type Engine struct {
	Families []check.Family
	// Catalog has the kinds that are known before any object is seen.
	Catalog  *openapi.Catalog
	Settings check.Settings
	// Skip names the kinds that are left alone.
	Skip     []string
	Settling stage.Policy
}

// Policy implements stage.Linter.
func (e *Engine) Policy() stage.Policy { return e.Settling }

// run is one judgement of one job.
type run struct {
	*Engine
	job      stage.Job
	catalog  *openapi.Catalog
	server   apiserver.Server
	skip     *kindset.Set
	units    []*unit.Unit
	owners   map[*yamltext.Source]*unit.Unit
	existing *manifest.Batch
	shared   sync.Map
	pairs    *plan.Pairs
}

// Judge implements stage.Linter.
func (e *Engine) Judge(ctx context.Context, job stage.Job) (stage.Judgement, error) {
	r, err := e.newRun(job)
	if err != nil {
		return stage.Judgement{}, err
	}
	done, err := apiserver.Emulate(r.catalog.Release())
	if err != nil {
		return stage.Judgement{}, err
	}
	defer done()
	total := merge(parallel.Map(job.Clusters, func(cluster *unit.Cluster) stage.Judgement {
		return r.judgeCluster(ctx, cluster)
	}))
	if err := ctx.Err(); err != nil {
		return stage.Judgement{}, err
	}
	if !e.Settling.Unlinted {
		for _, err := range r.skip.Unknown() {
			total.Outcomes = append(total.Outcomes, stage.Each(finding.New(finding.UnmatchedSetting, "skip: %v", err))...)
		}
		total.Outcomes = append(total.Outcomes, r.pairs.Doubts()...)
	}
	if job.Plan {
		total.Outcomes = append(total.Outcomes, r.pairs.Deletions(r.skip)...)
		r.pairs.GroupByUnit(total.Outcomes)
	}
	total.KubernetesVersion = r.catalog.Release().String()
	return total, nil
}

func (e *Engine) newRun(job stage.Job) (_ *run, err error) {
	r := &run{Engine: e, job: job, catalog: e.Catalog.Clone(), existing: unit.Together(job.Existing...).Documents}
	for _, cluster := range job.Clusters {
		r.units = append(r.units, cluster.Units...)
	}
	all := slices.Concat(job.Previous, job.Existing, r.units)
	r.owners = unit.Owners(all)
	// A CRD serves the whole repository, even one that rendering drops.
	r.catalog.AddCRDs(unit.CRDs(all)...)
	for _, cluster := range job.Clusters {
		r.catalog.AddCRDs(cluster.Documents.CRDs()...)
	}
	if r.skip, err = kindset.New(r.catalog, e.Skip...); err != nil {
		return nil, fmt.Errorf("skip: %w", err)
	}
	r.pairs = plan.Pair(deployed(job.Previous), deployed(r.units), r.newScope(r.catalog, nil))
	return r, nil
}

func deployed(units []*unit.Unit) []*unit.Unit {
	return slices.DeleteFunc(slices.Clone(units), func(u *unit.Unit) bool { return u.Undeployed })
}

func (r *run) newScope(catalog *openapi.Catalog, input *manifest.Batch) *check.Scope {
	return &check.Scope{
		Settings: r.Settings, Catalog: catalog, Server: &r.server, Input: input, Existing: r.existing, Units: r.owners, AllUnits: r.units,
		Shared:  &r.shared,
		Enabled: func(rule *finding.Rule) bool { return r.Settling.IsOnAnywhere(rule.Name) },
	}
}

func merge(parts []stage.Judgement) (sum stage.Judgement) {
	for _, part := range parts {
		sum.Outcomes = append(sum.Outcomes, part.Outcomes...)
		sum.Objects += part.Objects
		sum.StructureOnly += part.StructureOnly
		sum.Skipped += part.Skipped
		sum.UnjudgedValues += part.UnjudgedValues
	}
	return sum
}
