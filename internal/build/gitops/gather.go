package gitops

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// gather lists the clusters' units, and then the units that are in no cluster.
func (s *search) gather() (units []*unit.Unit) {
	roots := slices.DeleteFunc(slices.Clone(s.traversed.all), func(t *traversal) bool { return t.isDropped })
	slices.SortStableFunc(roots, func(a, b *traversal) int {
		return strings.Compare(a.root.Cluster, b.root.Cluster)
	})
	strays, hasCluster := s.findStrays(roots)
	for _, t := range roots {
		for _, u := range append(t.own.units, t.root) {
			u.Unreached = strays[t]
		}
		if !t.isRootReplaced && s.trim(t.root) {
			units = append(units, t.withReviews(t.root)...)
		}
		units = append(units, t.withReviews(t.own.units[1:]...)...)
	}
	for _, u := range s.all.units {
		switch {
		case u.Cluster != "" || !s.trim(u):
		case hasCluster:
			units = append(units, s.markUnreached(u)...)
		default:
			units = append(units, u)
		}
	}
	return units
}

// trim removes from a task's unit the plain files that belong to a cluster's units.
// It reports whether anything is left of the unit that no cluster builds.
func (s *search) trim(u *unit.Unit) (remains bool) {
	if !u.IsPlain() {
		return !s.traversed.anyReaches(u.Folder) || s.keepUnrendered(u)
	}
	u.Drop(func(source *yamltext.Source) bool {
		return s.traversed.anyReaches(s.realPath(source)) || u.Cluster == "" && s.traversed.hasRootFile(source)
	})
	return len(u.Sources) > 0
}

// keepUnrendered reports whether a unit is a chart that deployers name but never render, so that it must be judged
// alone. If an error is what stops them, it marks the chart as undeployed. Plans would otherwise create its objects
// until the error is fixed.
func (s *search) keepUnrendered(u *unit.Unit) bool {
	if !u.IsChart || u.Cluster != "" || s.traversed.anyReaches(filepath.Join(u.Folder, charts.MetadataName)) {
		return false
	}
	failsOnIt := func(deployed *unit.Unit) bool {
		return hasFailed(deployed) && slices.Contains(deployed.Reads, u.Folder)
	}
	u.Undeployed = slices.ContainsFunc(s.traversed.byReachedPath[u.Folder], func(t *traversal) bool {
		return slices.ContainsFunc(t.own.units, failsOnIt)
	})
	return true
}

// markUnreached marks a unit that is in no cluster. Charts, and whatever the user has named, stay unmarked and are
// judged as they would be alone. So the named files among plain ones are split off into a second unit.
func (s *search) markUnreached(u *unit.Unit) []*unit.Unit {
	if u.IsChart || s.input.IsNamed(u.Folder) {
		return []*unit.Unit{u}
	}
	u.Unreached = true
	isNamed := func(source *yamltext.Source) bool { return s.input.IsNamed(s.realPath(source)) }
	if !u.IsPlain() || !slices.ContainsFunc(u.Sources, isNamed) {
		return []*unit.Unit{u}
	}
	isWalked := func(source *yamltext.Source) bool { return !isNamed(source) }
	named := plainUnit(slices.DeleteFunc(slices.Clone(u.Sources), isWalked))
	named.Name = plain.NamedFilesUnit
	u.Drop(isNamed)
	if len(u.Sources) == 0 && len(u.Findings) == 0 {
		return []*unit.Unit{named}
	}
	return []*unit.Unit{u, named}
}

// withReviews adds the controllers' reviews to each of the units, and returns the units.
func (t *traversal) withReviews(units ...*unit.Unit) []*unit.Unit {
	for _, u := range units {
		for _, controller := range t.controllers {
			if controller.Review != nil {
				review := unit.Review{Findings: func() []finding.Finding { return controller.Review(t.Cluster, u) }}
				u.Reviews = append(slices.Clip(u.Reviews), review)
			}
		}
	}
	return units
}
