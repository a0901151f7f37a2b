package gitops

import (
	"cmp"
	"path/filepath"
	"slices"

	kinds "github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// survey is what the roots that lead into the input have between them.
type survey struct {
	objects *inventory
	// builders has the roots that build from each folder.
	builders map[string][]*exploration
	// hasBootstrap says that Flux deploys one of the roots from itself, as it does with a cluster that it was installed in.
	hasBootstrap bool
	// hasAppOfApps says that an Application deploys a folder of others.
	hasAppOfApps bool
}

func surveyOf(leading []*exploration) survey {
	all := survey{objects: &inventory{}, builders: map[string][]*exploration{}}
	for _, e := range leading {
		all.objects.units = append(all.objects.units, e.own.units...)
		all.hasBootstrap = all.hasBootstrap || e.deploysItself() && e.isForFlux()
		all.hasAppOfApps = all.hasAppOfApps || !e.isForFlux() && e.isNested()
		for folder := range e.foldersBuilt() {
			all.builders[folder] = append(all.builders[folder], e)
		}
	}
	return all
}

// foldersBuilt has those that deployers name, and those of the kustomizations that are built.
func (e *exploration) foldersBuilt() map[string]bool {
	folders := map[string]bool{}
	for _, d := range e.done {
		for _, folder := range d.lead.Folders {
			folders[e.Input.Files.RealPath(folder)] = true
		}
	}
	for path := range e.reached {
		if slices.Contains(manifest.KustomizationNames, filepath.Base(path)) {
			folders[filepath.Dir(path)] = true
		}
	}
	return folders
}

func (e *exploration) isForFlux() bool {
	return slices.ContainsFunc(e.done, func(d *deployer) bool { return d.parent == nil && d.Group != kinds.Application.Group })
}

// isNested reports whether a folder that the root deploys has deployers of further folders.
func (e *exploration) isNested() bool {
	return slices.ContainsFunc(e.done, func(d *deployer) bool {
		return d.parent != nil && d.parent.Kind == kinds.Application.Kind && len(d.parent.lead.Folders) > 0 && len(d.lead.Folders) > 0
	})
}

func (e *exploration) hasOnlyApplications() bool {
	return !slices.ContainsFunc(e.done, func(d *deployer) bool { return d.parent != nil || d.GroupKind() != kinds.Application })
}

// takesIn reports whether a root shows a sign of belonging to another.
func (all survey) takesIn(e *exploration) bool {
	needsParent := all.hasBootstrap && e.isForFlux() || all.hasAppOfApps && e.hasOnlyApplications()
	return needsParent || all.leavesOut(e) || all.supplies(e)
}

// leavesOut reports whether a root lies in or below a folder that another builds without it.
func (all survey) leavesOut(e *exploration) bool {
	return slices.ContainsFunc(e.Input.WayUp(e.folder), func(folder string) bool {
		return len(all.builders[folder]) > 0 && !slices.Contains(all.builders[folder], e)
	})
}

// supplies reports whether most of a root's deployers need something that only another root leads to.
func (all survey) supplies(e *exploration) bool {
	deployers, supplied := deployersIn(e.root, e.followers), 0
	for _, d := range deployers {
		isElsewhere := func(need kinds.Need) bool {
			namespace := cmp.Or(need.Namespace, d.Namespace())
			return !e.Find(need.Kind, namespace, need.Name).Exists() && all.objects.find(need.Kind, namespace, need.Name).Exists()
		}
		if slices.ContainsFunc(kinds.NeedsOf(d.GroupKind(), d.Get("spec")), isElsewhere) {
			supplied++
		}
	}
	return supplied*2 > len(deployers)
}
