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

// Beside implements stage.Linter. All of the work is one run, since runs take turns.
func (e *Engine) Beside(job stage.Job, work func(newJudge func() stage.UnitJudge) error) error {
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
			Families: e.Families,
			Catalog:  e.Catalog,
			Settings: e.Settings,
			Skip:     e.Skip,
			Settling: e.Settling,
		}
		return (&unitJudge{engine: own, whole: whole}).judge
	})
}

// unitJudge judges variants of one unit. Its engine has memos of its own, which go when it does.
type unitJudge struct {
	engine *Engine
	// whole has the kinds of the run.
	whole *run
	// definitions spare each variant the reading of a chart's crds/.
	definitions lazy.Map[*yamltext.Source, []*index.Definition]
}

func (j *unitJudge) judge(ctx context.Context, u *unit.Unit) []stage.Outcome {
	cluster := unit.Together(u)
	job := stage.Job{Clusters: []*unit.Cluster{cluster}, Existing: j.whole.job.Existing, MoreRuns: true}
	r := j.engine.startRun(job)
	r.definitions, r.catalog, r.skip = j.whole.definitions, j.whole.catalog, j.whole.skip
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
