package engine

import (
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// WithUnitJudges implements stage.Linter. All of the work counts as one run, since runs take turns.
func (e *Engine) WithUnitJudges(job stage.Job, work func(newJudge func() stage.UnitJudge) error) error {
	done, err := apiserver.Emulate(e.Catalog.KubernetesVersion())
	if err != nil {
		return err
	}
	defer done()
	whole, err := e.newRun(job)
	if err != nil {
		return err
	}
	return work(func() stage.UnitJudge {
		own := &Engine{
			Families:     e.Families,
			Catalog:      e.Catalog,
			Settings:     e.Settings,
			Skip:         e.Skip,
			SettlePolicy: e.SettlePolicy,
		}
		return (&unitJudge{engine: own, whole: whole}).judge
	})
}

// unitJudge judges variants of one unit. Its engine has separate memos, which are freed together with it.
type unitJudge struct {
	engine *Engine
	// whole is the run of the whole job, which supplies the kinds.
	whole *run
	// definitions caches the CRDs in a chart's crds folder, so that each variant need not read them again.
	definitions lazy.Map[*yamltext.Source, []*index.Definition]
}

func (j *unitJudge) judge(ctx context.Context, u *unit.Unit) []stage.Outcome {
	cluster := unit.NewCluster(u)
	job := stage.Job{Clusters: []*unit.Cluster{cluster}, Existing: j.whole.job.Existing, MoreRuns: true}
	r := j.engine.startRun(job)
	r.definitions = j.whole.definitions
	r.catalog = j.whole.catalog
	r.skip = j.whole.skip
	r.pair()
	var crds []*index.Definition
	for _, source := range u.Definitions {
		crds = append(crds, j.definitions.Get(source, j.definitionsIn)...)
	}
	return r.judgeCluster(ctx, cluster, r.catalogFor(slices.Concat(crds, r.own[0])))
}

func (j *unitJudge) definitionsIn(source *yamltext.Source) []*index.Definition {
	return j.whole.definitionsIn(manifest.NewBatch(source))
}
