package gitops

import (
	"cmp"
	"path/filepath"
	"slices"

	kinds "github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// rootSummary sums up the roots that deploy folders of the input, to tell whether one of them belongs to another.
type rootSummary struct {
	objects *inventory
	// builders maps a folder to the roots whose clusters build it.
	builders map[string][]*traversal
	// hasBootstrap says that some root deploys itself through Flux, as a bootstrapped cluster does.
	hasBootstrap bool
	// hasAppOfApps says that some Application deploys a folder of further Applications.
	hasAppOfApps bool
}

func summarize(deploying []*traversal) rootSummary {
	s := rootSummary{objects: &inventory{}, builders: map[string][]*traversal{}}
	for _, t := range deploying {
		s.objects.units = append(s.objects.units, t.own.units...)
		s.hasBootstrap = s.hasBootstrap || t.deploysItself() && t.isForFlux()
		s.hasAppOfApps = s.hasAppOfApps || !t.isForFlux() && t.isAppOfApps()
		for folder := range t.foldersBuilt() {
			s.builders[folder] = append(s.builders[folder], t)
		}
	}
	return s
}

// foldersBuilt returns the folders that the cluster's deployers name, and the folders of all its kustomizations.
func (t *traversal) foldersBuilt() map[string]bool {
	folders := map[string]bool{}
	for _, d := range t.done {
		for _, folder := range d.unitSpec.Folders {
			folders[t.Input.Files.RealPath(folder)] = true
		}
	}
	for path := range t.reached {
		if slices.Contains(manifest.KustomizationNames, filepath.Base(path)) {
			folders[filepath.Dir(path)] = true
		}
	}
	return folders
}

func (t *traversal) isForFlux() bool {
	return slices.ContainsFunc(t.done, func(d *deployer) bool {
		return d.parent == nil && d.Group != kinds.Application.Group
	})
}

// isAppOfApps reports whether an Application deploys a folder whose deployers name further folders.
func (t *traversal) isAppOfApps() bool {
	return slices.ContainsFunc(t.done, func(d *deployer) bool {
		hasApplicationAsParent := d.parent != nil && d.parent.Kind == kinds.Application.Kind
		return hasApplicationAsParent && len(d.parent.unitSpec.Folders) > 0 && len(d.unitSpec.Folders) > 0
	})
}

func (t *traversal) hasOnlyApplications() bool {
	return !slices.ContainsFunc(t.done, func(d *deployer) bool {
		return d.parent != nil || d.GroupKind() != kinds.Application
	})
}

// belongsToAnother reports whether a root shows a sign of belonging to another root.
func (s rootSummary) belongsToAnother(t *traversal) bool {
	needsParent := s.hasBootstrap && t.isForFlux() || s.hasAppOfApps && t.hasOnlyApplications()
	return needsParent || s.isLeftOut(t) || s.dependsOnOthers(t)
}

// isLeftOut reports whether a root lies in or below a folder that another cluster builds without it.
func (s rootSummary) isLeftOut(t *traversal) bool {
	return slices.ContainsFunc(t.Input.Ancestors(t.folder), func(folder string) bool {
		return len(s.builders[folder]) > 0 && !slices.Contains(s.builders[folder], t)
	})
}

// dependsOnOthers reports whether most of a root's deployers need an object that only another root's cluster has.
func (s rootSummary) dependsOnOthers(t *traversal) bool {
	deployers := deployersIn(t.root, t.controllers)
	dependent := 0
	for _, d := range deployers {
		isElsewhere := func(need kinds.Need) bool {
			namespace := cmp.Or(need.Namespace, d.Namespace())
			return !t.Find(need.Kind, namespace, need.Name).Exists() &&
				s.objects.find(need.Kind, namespace, need.Name).Exists()
		}
		if slices.ContainsFunc(kinds.NeedsOf(d.GroupKind(), d.Get("spec")), isElsewhere) {
			dependent++
		}
	}
	return dependent*2 > len(deployers)
}
