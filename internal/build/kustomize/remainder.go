package kustomize

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/build/unit"
)

// remainder gives the objects that can still be judged in a build that has failed.
// If some entries name nothing, they are built without those, so that they get their namespace and their patches.
func (b *build) remainder() []unit.Built {
	if slices.ContainsFunc(b.layers, func(l *layer) bool { return len(l.missing) > 0 }) && len(b.functions()) == 0 {
		rest := &build{project: b.project, root: b.root, layers: b.layers, skipsMissing: true}
		if rest.result, rest.err = rest.run(); rest.err == nil && rest.result.Missing != unit.TheBuild {
			return append(objectsOf(rest.result), unit.Built{Secret: unit.SecretValues{CopySearches: rest.copySearches()}})
		}
	}
	return b.whatLiesBeneath(b.root, map[*file]bool{b.root.file: true})
}

// withoutMissing is a kustomization less the resources, components and patches that the layer lacks.
func (l *layer) withoutMissing(k types.Kustomization) types.Kustomization {
	isMissing := func(entry string) bool { return slices.Contains(l.missing, entry) }
	isMissingPatch := func(patch types.Patch) bool { return isMissing(patch.Path) }
	isMissingMerge := func(entry types.PatchStrategicMerge) bool { return isMissing(string(entry)) }
	k.Resources = slices.DeleteFunc(slices.Clone(k.Resources), isMissing)
	k.Components = slices.DeleteFunc(slices.Clone(k.Components), isMissing)
	k.Patches = slices.DeleteFunc(slices.Clone(k.Patches), isMissingPatch)
	k.PatchesJson6902 = slices.DeleteFunc(slices.Clone(k.PatchesJson6902), isMissingPatch)
	k.PatchesStrategicMerge = slices.DeleteFunc(slices.Clone(k.PatchesStrategicMerge), isMissingMerge)
	k.MetaData = cmp.Or(k.MetaData, &types.ObjectMeta{}) // kustomize refuses an empty one
	return k
}

// whatLiesBeneath gives the bases and the plain resources of a kustomization in a build that has failed.
func (b *build) whatLiesBeneath(l *layer, seen map[*file]bool) (parts []unit.Built) {
	for _, f := range l.resources {
		if !seen[f] && f.isSafeToRead() {
			seen[f] = true
			parts = append(parts, unit.Mapped(f.content().source, nil))
		}
	}
	for _, r := range b.releases {
		if r.layer == l && l == b.root && r.file.faults() == nil {
			parts = append(parts, objectsOf(r.built)...)
		}
	}
	for _, base := range l.bases {
		if seen[base.file] {
			continue
		}
		seen[base.file] = true
		// A component's patches need the objects of its parent.
		if b.excess != nil || base.Kind == types.ComponentKind {
			parts = append(parts, b.whatLiesBeneath(base, seen)...)
		} else if alone := b.buildOf(base); alone.result.Missing == unit.TheBuild {
			parts = append(parts, alone.whatLiesBeneath(base, seen)...)
		} else {
			parts = append(parts, objectsOf(alone.result)...)
		}
	}
	return parts
}

// objectsOf has the sources of a build and their maps, for another unit.
func objectsOf(built unit.Built) (parts []unit.Built) {
	for _, source := range built.Sources {
		parts = append(parts, unit.Mapped(source, built.MapOf(source)))
	}
	return parts
}
