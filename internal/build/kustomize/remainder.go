package kustomize

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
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
	parts := b.whatLiesBeneath(b.root, map[*file]bool{b.root.file: true})
	patches := sync.OnceValue(func() []patch { return flatMap(b.layers, (*layer).patches) })
	for i, part := range parts {
		parts[i] = part.Transform(func(source *yamltext.Source) (*yamltext.Source, unit.SourceMap) {
			return source, unit.MapFunc(func(at unit.Field) finding.Location {
				location := part.MapOf(source).Locate(at)
				if at.Fault == finding.OfValue && at.Object != nil && b.mayOverwrite(at, location, patches()) {
					location.Quiet = finding.Error
				}
				return location
			})
		})
	}
	return parts
}

// mayOverwrite reports whether the failed build might have given a field of an object beneath it another value.
func (b *build) mayOverwrite(at unit.Field, typed finding.Location, patches []patch) bool {
	var keys []string
	for _, step := range at.Steps {
		if yamlnode.IsMapping(step.Parent) {
			keys = append(keys, step.Key())
		}
	}
	path := strings.Join(keys, ".")
	if path == "metadata.namespace" || path == "metadata.name" && at.Object.Is("", "Namespace") {
		return slices.ContainsFunc(b.layers, func(l *layer) bool { return l.path != typed.File && l.setsNamespace() })
	}
	if len(keys) < 2 || keys[0] == "metadata" {
		return false
	}
	// A value may be refused for that of its neighbour, as a request is for its limit.
	nearest := keys[max(1, len(keys)-2):]
	if at.Steps[len(at.Steps)-1].Node().Kind == yaml.ScalarNode {
		nearest = keys[len(keys)-1:]
	}
	return slices.ContainsFunc(patches, func(p patch) bool {
		isNamed := func(key string) bool { return yamltext.HasWord(p.Tree.Document.Body(), key) }
		return p.isFor(subject{built: at.Object}, false) && p.location(nil).File != typed.File && slices.ContainsFunc(nearest, isNamed)
	})
}

var namespaceKey = lazy.Regexp(`(?m)^namespace:`)

// setsNamespace also holds for a kustomization that cannot be decoded.
func (l *layer) setsNamespace() bool {
	return l.Namespace != "" || namespaceKey().Match(l.content().source.Text)
}

// withoutMissing is a kustomization less the entries that the layer lacks.
func (l *layer) withoutMissing(k types.Kustomization) types.Kustomization {
	isMissing := func(entry string) bool { return slices.Contains(l.missing, withoutKey(entry)) }
	drop := func(lists ...*[]string) {
		for _, list := range lists {
			*list = without(*list, isMissing)
		}
	}
	drop(&k.Resources, &k.Components, &k.Configurations, &k.Crds, &k.Generators, &k.Transformers, &k.Validators)
	editEach(&k.ConfigMapGenerator, func(args *types.ConfigMapArgs) { drop(&args.FileSources, &args.EnvSources) })
	editEach(&k.SecretGenerator, func(args *types.SecretArgs) { drop(&args.FileSources, &args.EnvSources) })
	isMissingPatch := func(patch types.Patch) bool { return isMissing(patch.Path) }
	k.Patches = without(k.Patches, isMissingPatch)
	k.PatchesJson6902 = without(k.PatchesJson6902, isMissingPatch)
	k.PatchesStrategicMerge = without(k.PatchesStrategicMerge, func(entry types.PatchStrategicMerge) bool { return isMissing(string(entry)) })
	k.Replacements = without(k.Replacements, func(entry types.ReplacementField) bool { return isMissing(entry.Path) })
	k.MetaData = cmp.Or(k.MetaData, &types.ObjectMeta{}) // kustomize refuses an empty one
	return k
}

func without[Item any](list []Item, unwanted func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(list), unwanted)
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
			parts = append(append(parts, alone.reviewSettings()), objectsOf(alone.result)...)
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
