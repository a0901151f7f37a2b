package gitops

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// withEnvironments puts the environments of each chart of deployers in the place of its bare defaults.
// The units are those of the tasks.
func withEnvironments(ctx context.Context, tasks []unit.Task, units []*unit.Unit, followers []Follower) ([]*unit.Unit, error) {
	environments := parallel.Map(tasks, func(task unit.Task) []unit.Task {
		if task.Environments == nil {
			return nil
		}
		return task.Environments()
	})
	var all []*unit.Unit
	for i, defaults := range units {
		tried, err := parallel.Try(ctx, environments[i], func(task unit.Task) (*unit.Unit, error) { return runTask(task, followers) })
		if err != nil {
			return nil, err
		}
		if len(tried) > 0 && isChartOfDeployers(append(slices.Clip(tried), defaults), followers) {
			all = append(all, tried...)
		} else {
			all = append(all, defaults)
		}
	}
	return all, nil
}

// isChartOfDeployers takes the renderings of a chart whose text speaks of deployers.
// If none has objects, the text decides, since a broken file of values would otherwise hide its cluster.
func isChartOfDeployers(renderings []*unit.Unit, followers []Follower) bool {
	hasDeployers := func(u *unit.Unit) bool { return len(deployersIn(u, followers)) > 0 }
	hasObjects := func(u *unit.Unit) bool { return len(u.Sources) > 0 || u.IsPostponed() }
	return slices.ContainsFunc(renderings, hasDeployers) || !slices.ContainsFunc(renderings, hasObjects)
}

// spareEnvironments keeps an environment that deploys its own chart from reaching the chart's other environments.
func (e *exploration) spareEnvironments() {
	if !e.root.IsEnvironment || !e.reached[e.folder] {
		return
	}
	e.isRootReplaced = true
	delete(e.reached, e.folder)
	delete(e.reached, filepath.Join(e.folder, charts.MetadataName))
}

// keepUnrendered reports whether a unit is a chart that deployers name but never get to render, so that it must be judged alone.
// Where an error stops them, the chart stays out of plans, which would otherwise create its objects until that is mended.
func (s *search) keepUnrendered(u *unit.Unit) bool {
	if !u.IsChart || u.Cluster != "" || s.explored.reach(filepath.Join(u.Folder, charts.MetadataName)) {
		return false
	}
	failsOnIt := func(deployed *unit.Unit) bool {
		return hasFailed(deployed) && slices.Contains(deployed.Reads, u.Folder)
	}
	u.Undeployed = slices.ContainsFunc(s.explored.reaching[u.Folder], func(e *exploration) bool {
		return slices.ContainsFunc(e.own.units, failsOnIt)
	})
	return true
}
