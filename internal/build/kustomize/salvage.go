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

// salvage returns the objects that can still be judged in a build that has failed. If some entries name
// nothing, it builds again without them, so that the other objects get their namespace and their patches.
func (b *build) salvage() []unit.Built {
	hasMissing := func(l *layer) bool { return len(l.missing) > 0 }
	if slices.ContainsFunc(b.layers, hasMissing) && len(b.functions()) == 0 {
		rest := &build{project: b.project, root: b.root, layers: b.layers, skipsMissing: true}
		rest.result, rest.err = rest.run()
		if rest.err == nil && rest.result.Missing != unit.TheBuild {
			secrets := unit.SecretValues{CopySearches: rest.copySearches()}
			return append(objectsOf(rest.result), unit.Built{Secret: secrets})
		}
	}
	parts := b.salvageInputs(b.root, map[*file]bool{b.root.file: true})
	patches := sync.OnceValue(func() []patch { return flatMap(b.layers, (*layer).patches) })
	for i, part := range parts {
		parts[i] = part.Transform(func(source *yamltext.Source) (*yamltext.Source, unit.SourceMap) {
			return source, unit.MapFunc(func(at unit.Field) finding.Location {
				location := part.MapOf(source).Locate(at)
				if at.FaultyPart == finding.OfValue && at.Object != nil && b.mayOverwrite(at, location, patches()) {
					location.QuietUpTo = finding.Error
				}
				return location
			})
		})
	}
	return parts
}

// mayOverwrite reports whether the failed build might have given a field of one of its input objects another value.
// written is the location of the field's present value.
func (b *build) mayOverwrite(at unit.Field, written finding.Location, patches []patch) bool {
	var keys []string
	for _, step := range at.Steps {
		if yamlnode.IsMapping(step.Parent) {
			keys = append(keys, step.Key())
		}
	}
	path := strings.Join(keys, ".")
	if path == "metadata.namespace" || path == "metadata.name" && at.Object.Is("", "Namespace") {
		return slices.ContainsFunc(b.layers, func(l *layer) bool { return l.path != written.File && l.setsNamespace() })
	}
	if len(keys) < 2 || keys[0] == "metadata" {
		return false
	}
	// A value may be refused because of its neighbour, as a resource request is because of its limit.
	nearest := keys[max(1, len(keys)-2):]
	if at.Steps[len(at.Steps)-1].Node().Kind == yaml.ScalarNode {
		nearest = keys[len(keys)-1:]
	}
	return slices.ContainsFunc(patches, func(p patch) bool {
		isNamed := func(key string) bool { return yamltext.HasWord(p.Tree.Document.Body(), key) }
		return p.isFor(subject{built: at.Object}, false) &&
			p.location(nil).File != written.File &&
			slices.ContainsFunc(nearest, isNamed)
	})
}

var namespaceKey = lazy.Regexp(`(?m)^namespace:`)

// setsNamespace reports whether the kustomization has a namespace, even if it cannot be decoded.
func (l *layer) setsNamespace() bool {
	return l.Namespace != "" || namespaceKey().Match(l.content().source.Text)
}

// withoutMissing returns a kustomization without the layer's missing entries.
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
	k.PatchesStrategicMerge = without(k.PatchesStrategicMerge, func(entry types.PatchStrategicMerge) bool {
		return isMissing(string(entry))
	})
	k.Replacements = without(k.Replacements, func(entry types.ReplacementField) bool { return isMissing(entry.Path) })
	k.MetaData = cmp.Or(k.MetaData, &types.ObjectMeta{}) // kustomize refuses an empty one
	return k
}

// salvageInputs returns the resources of a kustomization whose build has failed, as they are written,
// and its bases, each built alone if possible.
func (b *build) salvageInputs(l *layer, seen map[*file]bool) (parts []unit.Built) {
	for _, f := range l.resources {
		if !seen[f] && f.isSafeToRead() {
			seen[f] = true
			parts = append(parts, unit.FromSource(f.content().source, nil))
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
		if b.sizeFaults != nil || base.Kind == types.ComponentKind {
			parts = append(parts, b.salvageInputs(base, seen)...)
		} else if alone := b.buildOf(base); alone.result.Missing == unit.TheBuild {
			parts = append(parts, alone.salvageInputs(base, seen)...)
		} else {
			parts = append(append(parts, alone.reviewSettings()), objectsOf(alone.result)...)
		}
	}
	return parts
}

// objectsOf returns copies of a build's sources with their maps, for use in another unit.
func objectsOf(built unit.Built) (parts []unit.Built) {
	for _, source := range built.Sources {
		parts = append(parts, unit.FromSource(source, built.MapOf(source)))
	}
	return parts
}
