package gitops

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// withEnvironments returns the tasks' units, but replaces each chart of deployers with its environments.
// An environment is the chart with one of its values-NAME.yaml files. units[i] is the unit of tasks[i].
func withEnvironments(
	ctx context.Context, tasks []unit.Task, units []*unit.Unit, controllers []Controller,
) ([]*unit.Unit, error) {
	environments := parallel.Map(tasks, func(task unit.Task) []unit.Task {
		if task.Environments == nil {
			return nil
		}
		return task.Environments()
	})
	run := func(task unit.Task) (*unit.Unit, error) { return runTask(task, controllers) }
	var all []*unit.Unit
	for i, defaults := range units {
		tried, err := parallel.Try(ctx, environments[i], run)
		if err != nil {
			return nil, err
		}
		if len(tried) > 0 && isChartOfDeployers(append(slices.Clip(tried), defaults), controllers) {
			all = append(all, tried...)
		} else {
			all = append(all, defaults)
		}
	}
	return all, nil
}

// isChartOfDeployers reports whether a chart whose templates mention deployers really renders some. It assumes so
// if no rendering has any object, since a broken values file would otherwise hide its cluster.
func isChartOfDeployers(renderings []*unit.Unit, controllers []Controller) bool {
	hasDeployers := func(u *unit.Unit) bool { return len(deployersIn(u, controllers)) > 0 }
	hasObjects := func(u *unit.Unit) bool { return len(u.Sources) > 0 || u.IsPostponed() }
	return slices.ContainsFunc(renderings, hasDeployers) || !slices.ContainsFunc(renderings, hasObjects)
}

// keepOtherEnvironments handles a root that is an environment and deploys its own chart. It takes the chart out of
// the reached paths, so that the chart's other environments stay clusters of their own.
func (t *traversal) keepOtherEnvironments() {
	if !t.root.HasEnvironmentValues || !t.reached[t.folder] {
		return
	}
	t.isRootReplaced = true
	delete(t.reached, t.folder)
	delete(t.reached, filepath.Join(t.folder, charts.MetadataName))
}
