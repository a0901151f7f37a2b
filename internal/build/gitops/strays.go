package gitops

import (
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/unit"
	kinds "github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// A stray is a root that is no cluster: a leftover patch of a HelmRelease, an archived application, or one that is switched off.
//
// A root is a cluster if it deploys itself, or if it deploys a folder of the input and shows no sign of belonging to another.
// A root that resembles one of those is a cluster too, so that a mistake in it is not excused.
// So is each environment of a chart. All others are strays.

// findStrays also reports whether any root is a cluster. If none is, there are no strays.
func (s *search) findStrays(explored []*exploration) (strays map[*exploration]bool, hasCluster bool) {
	mayDeploy := possibleTargetsOf(explored)
	certain := s.certainClusters(explored, mayDeploy)
	if len(certain) == 0 {
		return nil, false
	}
	strays = map[*exploration]bool{}
	resembles := resemblance(certain)
	for _, e := range explored {
		isPart := e.root.IsSwitchedOff || mayDeploy.hold(e)
		strays[e] = !certain[e] && !e.root.IsEnvironment && (isPart || !resembles(e))
	}
	return strays, true
}

func (s *search) certainClusters(explored []*exploration, mayDeploy possibleTargets) map[*exploration]bool {
	leading := slices.DeleteFunc(slices.Clone(explored), func(e *exploration) bool {
		return !e.leadsIntoInput() && !mayDeploy.areNamedBy(e)
	})
	others := surveyOf(leading)
	showsNoSign := func(e *exploration) bool {
		return e.deploysItself() || !others.takesIn(e) && !e.root.IsSwitchedOff && !mayDeploy.hold(e)
	}
	if clusters := setOf(leading, showsNoSign); len(clusters) > 0 {
		return clusters
	}
	if len(leading) > 0 {
		return setOf(leading, func(*exploration) bool { return true })
	}
	// The path of the only cluster may be misspelt, and what it is meant to reach must not be blamed for that.
	return setOf(explored, (*exploration).namesAbsentPath)
}

func setOf(all []*exploration, wanted func(*exploration) bool) map[*exploration]bool {
	set := map[*exploration]bool{}
	for _, e := range all {
		if wanted(e) {
			set[e] = true
		}
	}
	return set
}

func (e *exploration) leadsIntoInput() bool {
	return slices.ContainsFunc(e.done, func(d *deployer) bool { return len(d.lead.Folders) > 0 })
}

func (e *exploration) deploysItself() bool {
	return e.isRootReplaced || len(e.paths) > 0 && e.reachesAll(e.paths)
}

func (e *exploration) namesAbsentPath() bool {
	return slices.ContainsFunc(e.done, func(d *deployer) bool {
		return !d.lead.Last && hasFailed(d.built) && len(d.built.Reads) == 0
	})
}

// resemblance gives a test for a root that lies beside one of some clusters.
// One that leads into the input may also lie deeper, or have a deployer of the same name.
func resemblance(clusters map[*exploration]bool) func(*exploration) bool {
	parents, names := map[string]bool{}, map[string]bool{}
	for e := range clusters {
		home := e.home()
		parents[filepath.Dir(home)] = filepath.Dir(home) != e.Input.Root() // all kinds of folder lie at the top
		for _, d := range e.done {
			isInHome := d.parent == nil || d.parent.Unit == e.root && e.deploysRoot(d.parent)
			names[d.String()] = names[d.String()] || isInHome && d.Name() != kinds.BootstrapSource
		}
	}
	return func(e *exploration) bool {
		isNamesake := func(d *deployer) bool { return names[d.String()] }
		isBesideOne := func(folder string) bool { return parents[filepath.Dir(folder)] }
		if !e.leadsIntoInput() {
			return isBesideOne(e.folder) || filepath.Base(e.folder) == kinds.BootstrapSource && isBesideOne(filepath.Dir(e.folder))
		}
		return slices.ContainsFunc(e.Input.WayUp(e.folder), isBesideOne) || slices.ContainsFunc(deployersIn(e.root, e.followers), isNamesake)
	}
}

// home is the cluster's folder, which may lie above that of its root, as clusters/prod does above clusters/prod/flux-system.
func (e *exploration) home() string {
	home := e.folder
	for _, d := range e.done {
		for _, folder := range d.lead.Folders {
			if real := e.Input.Files.RealPath(folder); d.parent == nil && files.Holds(real, home) {
				home = real
			}
		}
	}
	return home
}

// markUnreached flags a unit that is in no cluster. A chart and what the user has named are judged as they would be alone.
func (s *search) markUnreached(u *unit.Unit) []*unit.Unit {
	if u.IsChart || s.input.IsNamed(u.Folder) {
		return []*unit.Unit{u}
	}
	u.Unreached = true
	isNamed := func(source *yamltext.Source) bool { return s.input.IsNamed(s.realPath(source)) }
	if !u.IsPlain() || !slices.ContainsFunc(u.Sources, isNamed) {
		return []*unit.Unit{u}
	}
	named := plainUnit(slices.DeleteFunc(slices.Clone(u.Sources), func(source *yamltext.Source) bool { return !isNamed(source) }))
	named.Name = plain.NamedName
	if u.Drop(isNamed); len(u.Sources)+len(u.Findings) == 0 {
		return []*unit.Unit{named}
	}
	return []*unit.Unit{u, named}
}
