package kustomize

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// patchText is the text of a patch or of a plugin's configuration, as kustomize gets it.
type patchText struct {
	*file
	// entry is the text in the kustomization that leads to it.
	entry string
	// target has the kind and the name of the objects that it patches, as patterns.
	// It is nil for a patch that names its own object.
	target *resid.ResId
}

// selector returns the objects that one document of the patch applies to.
func (t patchText) selector(root *manifest.Object) resid.ResId {
	if t.target != nil {
		return *t.target
	}
	return resid.ResId{Gvk: resid.Gvk{Kind: yamlnode.TextAt(root.Node, "kind")}, Name: root.Name()}
}

// collectPatches adds the layer's patches to patchTexts.
// It uses the decoded kustomization, since kustomize ignores the case of keys.
func (l *layer) collectPatches() {
	for _, patch := range l.PatchesStrategicMerge {
		entry := string(patch)
		text := cmp.Or(l.filesByEntry[entry], inlineFile(entry))
		l.patchTexts = append(l.patchTexts, patchText{file: text, entry: entry})
	}
	for _, patch := range slices.Concat(l.Patches, l.PatchesJson6902) {
		l.patchTexts = append(l.patchTexts, l.patchTextOf(patch))
	}
}

func (l *layer) patchTextOf(patch types.Patch) patchText {
	text := patchText{
		file:  cmp.Or(l.filesByEntry[patch.Path], inlineFile(patch.Patch)),
		entry: patch.Path + patch.Patch,
	}
	if patch.Target != nil {
		text.target = &patch.Target.ResId
	}
	return text
}
