package gitops

import (
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	kinds "github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// possibleTargets are the folders of the input that have the path of a Flux Kustomization whose source is not at hand.
// That source may well be made from this repository, and the Kustomization may add patches and variables.
type possibleTargets struct {
	naming map[*exploration]bool
	by     map[string][]*exploration
}

func possibleTargetsOf(explored []*exploration) possibleTargets {
	all := possibleTargets{naming: map[*exploration]bool{}, by: map[string][]*exploration{}}
	for _, e := range explored {
		for _, d := range e.done {
			if folder := e.possibleTarget(d); folder != "" {
				all.naming[e] = true
				all.by[folder] = append(all.by[folder], e)
			}
		}
	}
	return all
}

// possibleTarget looks for the path in each folder above the root, since an artifact may be made from any.
func (e *exploration) possibleTarget(d *deployer) string {
	wanted := filepath.Clean("/" + yamlnode.Text(d.Spec("path")))
	isDeadEnd := len(d.lead.Folders) == 0 && d.built.Missing == unit.TheBuild && !hasFailed(d.built)
	if d.GroupKind() != kinds.FluxKustomization || !isDeadEnd || wanted == filepath.Dir(wanted) {
		return ""
	}
	for _, top := range slices.Backward(e.Input.WayUp(e.folder)) {
		if folder := filepath.Join(top, wanted); files.IsFolder(e.Input.Files, folder) {
			return folder
		}
	}
	return ""
}

func (all possibleTargets) areNamedBy(e *exploration) bool { return all.naming[e] }

// hold reports whether a root lies in a target of another, and reaches nothing of the input by itself.
func (all possibleTargets) hold(e *exploration) bool {
	isOther := func(other *exploration) bool { return other != e }
	return !e.leadsIntoInput() && slices.ContainsFunc(e.Input.WayUp(e.folder), func(folder string) bool {
		return slices.ContainsFunc(all.by[folder], isOther)
	})
}
