package gitops

import (
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	kinds "github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// possibleTargets are the folders of the input that match the path of a Flux Kustomization with an unavailable source.
// That source may well be made from this repository, and the Kustomization may add patches and variables.
type possibleTargets struct {
	// naming has the roots whose clusters name any such folder.
	naming map[*traversal]bool
	// namedBy maps each such folder to the roots whose clusters name it.
	namedBy map[string][]*traversal
}

func possibleTargetsOf(roots []*traversal) possibleTargets {
	p := possibleTargets{naming: map[*traversal]bool{}, namedBy: map[string][]*traversal{}}
	for _, t := range roots {
		for _, d := range t.done {
			if folder := t.possibleTarget(d); folder != "" {
				p.naming[t] = true
				p.namedBy[folder] = append(p.namedBy[folder], t)
			}
		}
	}
	return p
}

// possibleTarget returns the folder that a deployer may mean, or "".
// It looks for the path in each folder above the root, since an artifact may be made from any of them.
func (t *traversal) possibleTarget(d *deployer) string {
	wanted := filepath.Clean("/" + yamlnode.Text(d.Spec("path")))
	isDeadEnd := len(d.unitSpec.Folders) == 0 && d.built.Missing == unit.TheBuild && !hasFailed(d.built)
	if d.GroupKind() != kinds.FluxKustomization || !isDeadEnd || wanted == filepath.Dir(wanted) {
		return ""
	}
	for _, top := range slices.Backward(t.Input.Ancestors(t.folder)) {
		if folder := filepath.Join(top, wanted); files.IsFolder(t.Input.Files, folder) {
			return folder
		}
	}
	return ""
}

func (p possibleTargets) areNamedBy(t *traversal) bool { return p.naming[t] }

// contain reports whether a root lies in a target of another root, and deploys no folder of the input itself.
func (p possibleTargets) contain(t *traversal) bool {
	isOther := func(other *traversal) bool { return other != t }
	return !t.deploysInputFolder() && slices.ContainsFunc(t.Input.Ancestors(t.folder), func(folder string) bool {
		return slices.ContainsFunc(p.namedBy[folder], isOther)
	})
}
