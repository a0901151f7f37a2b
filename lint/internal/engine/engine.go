// Package engine is the lint stage. It runs the families of the rule table on each object,
// and then releases the object's tree. It reads no file and builds nothing.
package engine

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/aging"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/kindset"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/lint/internal/plan"
	"github.com/slipway-krm/slipway/openapi"
)

// Engine implements stage.Linter. Its memos depend on its fields, so the fields must not change after the first run.
type Engine struct {
	Families []check.Family
	// Catalog has the kinds that are known before any object is seen.
	Catalog  *openapi.Catalog
	Settings *check.Settings
	// Skip names the kinds that are not checked.
	Skip         []string
	SettlePolicy stage.Policy

	headers  memo.Map[memo.Digest, []index.Header]
	catalogs memo.Map[memo.Digest, *openapi.Catalog]
	verdicts memo.Map[verdictKey, *verdictSet]
}

// Policy implements stage.Linter.
func (e *Engine) Policy() stage.Policy { return e.SettlePolicy }

// run is the state of judging one job.
type run struct {
	*Engine
	job stage.Job
	// families is empty if linting is turned off.
	families []check.Family
	existing *manifest.Batch
	shared   *check.Run
	reader   *index.Reader
	// own lists the CRDs of each of the job's clusters.
	own [][]*index.Definition
	// definitions has the CRDs of the whole run, and catalog has their kinds.
	definitions definitions
	catalog     *openapi.Catalog
	skip        *kindset.Set
	pairs       *plan.Pairs

	counting sync.Mutex
	counts   stage.Counts
}

// Judge implements stage.Linter.
func (e *Engine) Judge(ctx context.Context, job stage.Job) (stage.Judgement, error) {
	done, err := apiserver.Emulate(e.Catalog.KubernetesVersion())
	if err != nil {
		return stage.Judgement{}, err
	}
	defer done()
	r, err := e.newRun(job)
	if err != nil {
		return stage.Judgement{}, err
	}
	outcomes := make([][]stage.Outcome, len(job.Clusters))
	parallel.Each(len(outcomes), func(i int) {
		cluster := job.Clusters[i]
		if ctx.Err() != nil || job.IsPart && !slices.ContainsFunc(cluster.Documents.Documents, job.Judges) {
			return
		}
		outcomes[i] = r.judgeCluster(ctx, cluster, r.catalogFor(r.own[i]))
	})
	if err := ctx.Err(); err != nil {
		return stage.Judgement{}, err
	}
	total := stage.Judgement{Outcomes: slices.Concat(outcomes...), Counts: r.counts, Catalog: r.catalog}
	total.KubernetesVersion = e.Catalog.KubernetesVersion().String()
	if !e.SettlePolicy.Unlinted {
		for _, err := range r.skip.Unknown() {
			unmatched := finding.New(finding.UnmatchedSetting, "skip: %v", err)
			total.Outcomes = append(total.Outcomes, stage.Each(unmatched)...)
		}
	}
	if !job.IsPart && !e.SettlePolicy.Unlinted {
		total.Outcomes = append(total.Outcomes, r.pairs.IncompleteWarnings()...)
	}
	if !job.IsPart && job.Plan {
		total.Outcomes = append(total.Outcomes, r.pairs.Removals(r.skip)...)
	}
	return total, nil
}

// Sweep implements stage.Linter.
func (e *Engine) Sweep(finished aging.Run) {
	e.Settings.Sweep(finished)
	e.headers.Sweep(finished)
	e.catalogs.Sweep(finished)
	e.verdicts.Sweep(finished)
}

func (e *Engine) newRun(job stage.Job) (_ *run, err error) {
	r := e.startRun(job)
	r.definitions = r.allDefinitions()
	r.catalog = e.catalogOf(r.definitions)
	if r.skip, err = kindset.New(r.catalog, e.Skip...); err != nil {
		return nil, fmt.Errorf("skip: %w", err)
	}
	r.pair()
	return r, nil
}

// startRun returns a run whose catalog and pairs are not set yet.
func (e *Engine) startRun(job stage.Job) *run {
	units := job.Units()
	r := &run{Engine: e, job: job, existing: unit.NewCluster(job.Existing...).Documents}
	if !e.SettlePolicy.Unlinted {
		r.families = e.Families
	}
	r.reader = &index.Reader{
		Headers:           &e.headers,
		MaxSmallDocuments: maxSmallDocuments(job),
		Owners:            unit.Owners(slices.Concat(job.Previous, job.Existing, units)),
		DefaultNamespace:  e.Settings.DefaultNamespace,
	}
	r.own = parallel.Map(job.Clusters, func(c *unit.Cluster) []*index.Definition {
		return r.definitionsIn(c.Documents)
	})
	r.shared = r.share(units)
	return r
}

// pair matches the job's units with their previous states.
func (r *run) pair() {
	r.pairs = plan.Pair(unit.Deployed(r.job.Previous), unit.Deployed(r.job.Units()), r.indexOfUnit)
}

func (r *run) indexOfUnit(u *unit.Unit) *index.Index {
	return r.reader.Index(r.catalog, u.Documents(), nil)
}

// maxSmallDocuments limits the memo for a large run in which little is judged twice, where it would only cost memory.
func maxSmallDocuments(job stage.Job) int {
	const (
		largeCluster = 2_000
		usualLimit   = 10_000
	)
	switch {
	case job.MoreRuns || len(job.Previous) > 0:
		return math.MaxInt
	case len(job.Clusters) == 1 && len(job.Clusters[0].Documents.Documents) > largeCluster:
		return 0
	}
	return usualLimit // overlays share many documents, and a fix may be tried
}

// share returns the state that the run's clusters share.
func (r *run) share(units []*unit.Unit) *check.Run {
	indexOf := func(units []*unit.Unit, existing *manifest.Batch) func() *index.Index {
		return sync.OnceValue(func() *index.Index {
			return r.reader.Index(r.catalog, unit.NewCluster(units...).Documents, existing)
		})
	}
	outsideClusters := slices.DeleteFunc(slices.Clone(units), func(u *unit.Unit) bool { return u.Cluster != "" })
	return &check.Run{
		Settings:        r.Settings,
		Units:           units,
		AllObjects:      indexOf(units, r.existing),
		OutsideClusters: indexOf(outsideClusters, nil),
		IndexOf:         r.indexOfUnit,
	}
}

func (r *run) count(more stage.Counts) {
	r.counting.Lock()
	defer r.counting.Unlock()
	r.counts.Add(more)
}
