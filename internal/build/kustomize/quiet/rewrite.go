package quiet

import (
	"encoding/json"
	"fmt"

	"sigs.k8s.io/kustomize/api/types"
)

// usesOldFields leaves out vars, for which there is no equivalent.
func usesOldFields(k *types.Kustomization) bool {
	return k.Bases != nil || k.ImageTags != nil || k.CommonLabels != nil || k.PatchesStrategicMerge != nil || k.PatchesJson6902 != nil
}

// modernize takes the deprecated fields out of k, and gives the components that must follow k's own.
//
// Kustomize runs components, patchesStrategicMerge, patches, namespace, namePrefix, nameSuffix, labels,
// commonLabels, commonAnnotations, patchesJson6902 and the rest, in that order. `kustomize edit fix` moves
// both old kinds of patch to `patches`, which runs other code at another time and can change the build.
// Here each keeps its own transformer, and a component runs it at the right time.
//
// The function fromComponent gives a path of k's as such a component must spell it.
func modernize(k *types.Kustomization, fromComponent func(string) string) (components []types.Kustomization) {
	k.FixKustomization() // This moves bases and imageTags.
	if k.CheckEmpty() != nil {
		return nil
	}
	// A kustomization with only `commonLabels: {}` must not become an empty one, which is an error.
	if k.MetaData == nil {
		k.MetaData = &types.ObjectMeta{}
	}
	if len(k.CommonLabels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true})
	}
	if len(k.PatchesStrategicMerge) > 0 {
		components = append(components, strategicMergeComponent(k, fromComponent))
	}
	if len(k.PatchesJson6902) > 0 {
		components = append(components, moveUpToJSONPatches(k, fromComponent))
	}
	k.CommonLabels, k.PatchesStrategicMerge, k.PatchesJson6902 = nil, nil, nil
	return components
}

func strategicMergeComponent(k *types.Kustomization, fromComponent func(string) string) types.Kustomization {
	merge := transformer{Kind: "PatchStrategicMergeTransformer"}
	for _, entry := range k.PatchesStrategicMerge {
		merge.Paths = append(merge.Paths, fromComponent(string(entry)))
	}
	return types.Kustomization{Transformers: []string{merge.inline(0)}}
}

// moveUpToJSONPatches moves the JSON patches out of k, with all that runs before them.
func moveUpToJSONPatches(k *types.Kustomization, fromComponent func(string) string) (component types.Kustomization) {
	component.Patches, k.Patches = k.Patches, nil
	component.Namespace, k.Namespace = k.Namespace, ""
	component.NamePrefix, k.NamePrefix = k.NamePrefix, ""
	component.NameSuffix, k.NameSuffix = k.NameSuffix, ""
	component.Labels, k.Labels = k.Labels, nil
	component.CommonAnnotations, k.CommonAnnotations = k.CommonAnnotations, nil
	for i, patch := range component.Patches {
		component.Patches[i].Path = fromComponent(patch.Path)
	}
	for i, patch := range k.PatchesJson6902 {
		apply := transformer{Kind: "PatchJson6902Transformer", Target: patch.Target, Path: fromComponent(patch.Path), JSONOp: patch.Patch}
		component.Transformers = append(component.Transformers, apply.inline(i))
	}
	return component
}

// transformer configures either of kustomize's transformers for the old kinds of patch.
type transformer struct {
	APIVersion string           `json:"apiVersion"`
	Kind       string           `json:"kind"`
	Metadata   types.ObjectMeta `json:"metadata"`
	Paths      []string         `json:"paths,omitempty"`
	Target     *types.Selector  `json:"target,omitempty"`
	Path       string           `json:"path,omitempty"`
	JSONOp     string           `json:"jsonOp,omitempty"`
}

// inline gives an entry for `transformers`. The entries of one list need different numbers.
func (t transformer) inline(number int) string {
	t.APIVersion = "builtin"
	t.Metadata.Name = fmt.Sprint("patch-", number)
	text, _ := json.Marshal(t) // It holds only strings.
	return string(text)
}
