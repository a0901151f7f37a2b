package gitops

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/unit"
	kinds "github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// This file tells the roots of clusters from what only looks like one: a leftover patch of
// a HelmRelease, an archived application, or one whose entry has been commented out.

// findUnreached gives the explorations that are no clusters. It also reports whether any is one.
func (s *search) findUnreached(explored []*exploration) (unreached map[*exploration]bool, hasCluster bool) {
	guesses := guessesOf(explored)
	evident := s.evidentClusters(explored, guesses)
	traits := map[string]bool{}
	for _, e := range evident {
		for _, trait := range e.traits() {
			traits[trait] = true
		}
	}
	unreached = map[*exploration]bool{}
	for _, e := range explored {
		isAlike := slices.ContainsFunc(e.traits(), func(trait string) bool { return traits[trait] })
		isPiece := e.root.IsSwitchedOff || guesses.cover(e)
		unreached[e] = len(evident) > 0 && !e.deploysItself() && (!isAlike || isPiece)
	}
	return unreached, len(evident) > 0
}

// evidentClusters are those that deploy folders of the input, and show no sign of being a piece of another.
func (s *search) evidentClusters(explored []*exploration, guesses guesses) []*exploration {
	leading := slices.DeleteFunc(slices.Clone(explored), func(e *exploration) bool {
		return !e.leadsIntoRepository() && len(guesses.of[e]) == 0
	})
	whole := slices.DeleteFunc(slices.Clone(leading), func(e *exploration) bool {
		return !e.deploysItself() && (e.root.IsSwitchedOff || guesses.cover(e) || s.isUnlisted(e) || e.borrowsFrom(leading))
	})
	switch {
	case len(whole) > 0:
		return whole
	case len(leading) > 0:
		return leading
	}
	// The path of the only cluster may be misspelt, and what it is meant to reach must not be blamed for that.
	return slices.DeleteFunc(slices.Clone(explored), func(e *exploration) bool { return !e.namesAbsentPath() })
}

func (e *exploration) leadsIntoRepository() bool {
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

// isUnlisted reports whether a root lies in or below a kustomization which another cluster builds without it.
func (s *search) isUnlisted(e *exploration) bool {
	return slices.ContainsFunc(s.input.WayUp(e.folder), func(folder string) bool {
		return s.explored.reach(folder) && !e.reached[folder] && load.KustomizationIn(s.input.Files, folder) != ""
	})
}

// borrowsFrom reports whether the root's objects need something that they do not lead to, and that one of some other clusters has.
func (e *exploration) borrowsFrom(others []*exploration) bool {
	for _, d := range deployersIn(e.root, e.followers) {
		for _, need := range kinds.NeedsOf(d.GroupKind(), d.Get("spec")) {
			has := func(c *exploration) bool {
				return c.Find(need.Kind, cmp.Or(need.Namespace, d.Namespace()), need.Name).Exists()
			}
			if !has(e) && slices.ContainsFunc(others, has) {
				return true
			}
		}
	}
	return false
}

// traits are what the roots of a fleet's clusters have in common: the folder that they are in, and the names of their objects.
// Every root has its own traits.
func (e *exploration) traits() []string {
	traits := []string{e.root.Cluster}
	if parent := filepath.Dir(e.folder); parent != e.Input.Root() {
		traits = append(traits, parent)
	}
	for _, d := range deployersIn(e.root, e.followers) {
		traits = append(traits, d.String())
	}
	return traits
}

// markUnreached flags a unit that is in no cluster. A chart and what the user has named are judged as they would be alone.
func (s *search) markUnreached(u *unit.Unit) []*unit.Unit {
	if u.IsChart || s.input.IsNamed(u.Folder) {
		return []*unit.Unit{u}
	}
	u.Unreached = true
	u.Undeployed = u.Undeployed || u.IsSwitchedOff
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
