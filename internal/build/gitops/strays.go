package gitops

import (
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	kinds "github.com/slipway-krm/slipway/internal/kube/deployer"
)

// A stray is a root that is not a real cluster, such as a leftover patch of a HelmRelease, or an application that is
// archived or switched off. These roots are clusters, and all others are strays:
//
//   - a root that deploys itself;
//   - a root that deploys a folder of the input, and shows no sign of belonging to another root;
//   - a root that resembles one of those, so that a mistake in it is not excused;
//   - each environment of a chart.

// findStrays returns the stray roots, and reports whether any root is a cluster. If none is, there are no strays.
func (s *search) findStrays(roots []*traversal) (strays map[*traversal]bool, hasCluster bool) {
	targets := possibleTargetsOf(roots)
	certain := s.certainClusters(roots, targets)
	if len(certain) == 0 {
		return nil, false
	}
	strays = map[*traversal]bool{}
	resembles := resemblance(certain)
	for _, t := range roots {
		isPart := t.root.IsCommentedOut || targets.contain(t)
		strays[t] = !certain[t] && !t.root.HasEnvironmentValues && (isPart || !resembles(t))
	}
	return strays, true
}

// certainClusters returns the roots that are clusters for their own sake, and not by resemblance.
func (s *search) certainClusters(roots []*traversal, targets possibleTargets) map[*traversal]bool {
	deploying := slices.DeleteFunc(slices.Clone(roots), func(t *traversal) bool {
		return !t.deploysInputFolder() && !targets.areNamedBy(t)
	})
	others := summarize(deploying)
	showsNoSign := func(t *traversal) bool {
		return t.deploysItself() || !others.belongsToAnother(t) && !t.root.IsCommentedOut && !targets.contain(t)
	}
	if clusters := setOf(deploying, showsNoSign); len(clusters) > 0 {
		return clusters
	}
	if len(deploying) > 0 {
		return setOf(deploying, func(*traversal) bool { return true })
	}
	// The only cluster may have a typo in its path. The files that it is meant to reach must not be blamed for that.
	return setOf(roots, (*traversal).namesMissingPath)
}

func setOf(all []*traversal, wanted func(*traversal) bool) map[*traversal]bool {
	set := map[*traversal]bool{}
	for _, t := range all {
		if wanted(t) {
			set[t] = true
		}
	}
	return set
}

func (t *traversal) deploysInputFolder() bool {
	return slices.ContainsFunc(t.done, func(d *deployer) bool { return len(d.unitSpec.Folders) > 0 })
}

func (t *traversal) deploysItself() bool {
	return t.isRootReplaced || len(t.paths) > 0 && t.reachesAll(t.paths)
}

func (t *traversal) namesMissingPath() bool {
	return slices.ContainsFunc(t.done, func(d *deployer) bool {
		return !d.unitSpec.BuildLast && hasFailed(d.built) && len(d.built.Reads) == 0
	})
}

// resemblance returns a function that reports whether a root resembles one of the clusters: its folder is a sibling of
// theirs. A root that deploys folders of the input may also lie below a sibling, or have a deployer of the same name.
func resemblance(clusters map[*traversal]bool) func(*traversal) bool {
	parents := map[string]bool{}
	names := map[string]bool{}
	for t := range clusters {
		home := t.clusterFolder()
		// The folders at the top of the input are of all sorts, so being a sibling there means nothing.
		parents[filepath.Dir(home)] = filepath.Dir(home) != t.Input.Root()
		for _, d := range t.done {
			isInHome := d.parent == nil || d.parent.Unit == t.root && t.deploysRoot(d.parent)
			names[d.String()] = names[d.String()] || isInHome && d.Name() != kinds.BootstrapSource
		}
	}
	return func(t *traversal) bool {
		hasSameName := func(d *deployer) bool { return names[d.String()] }
		isBesideOne := func(folder string) bool { return parents[filepath.Dir(folder)] }
		if !t.deploysInputFolder() {
			isBootstrapFolder := filepath.Base(t.folder) == kinds.BootstrapSource
			return isBesideOne(t.folder) || isBootstrapFolder && isBesideOne(filepath.Dir(t.folder))
		}
		return slices.ContainsFunc(t.Input.Ancestors(t.folder), isBesideOne) ||
			slices.ContainsFunc(deployersIn(t.root, t.controllers), hasSameName)
	}
}

// clusterFolder returns the folder of the whole cluster, which may be above the root's folder.
// For example, it is clusters/prod for the root clusters/prod/flux-system.
func (t *traversal) clusterFolder() string {
	home := t.folder
	for _, d := range t.done {
		for _, folder := range d.unitSpec.Folders {
			if real := t.Input.Files.RealPath(folder); d.parent == nil && files.Contains(real, home) {
				home = real
			}
		}
	}
	return home
}
