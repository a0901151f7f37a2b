package kustomize

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/build/unit"
)

// builtOf builds a kustomization, and adds all that its charts and its remote bases have to say.
func (p *project) builtOf(root *layer) (unit.Built, error) {
	if !p.isInFocus(root) {
		return unit.Built{}, nil
	}
	result := p.build(root)
	if result.overLimit != nil {
		return unit.Built{}, result.overLimit
	}
	parts := []unit.Built{{Findings: result.findings, Missing: result.missing}}
	for _, l := range root.all() {
		parts = append(parts, unit.Built{Findings: l.duplicateKeys()})
	}
	for _, r := range root.releases {
		parts = append(parts, r.built.WithoutObjects())
	}
	if result.source != nil {
		objects := unit.Mapped(result.source, result.sourceMap)
		objects.Secret.Copied = copiedSecrets(root, objects)
		parts = append(parts, objects)
	} else {
		parts = append(parts, p.whatLiesBeneath(root, !result.tooLarge, map[*file]bool{root.file: true})...)
	}
	built := unit.Merge(append(parts, remotesOf(root)...)...)
	if pulled := p.pulledFilesOf(root); len(pulled.entrances) > 0 {
		built = built.Relocate(pulled.ownPlace)
	}
	return built, nil
}

// whatLiesBeneath gives the bases and the plain resources of a kustomization that cannot be built.
func (p *project) whatLiesBeneath(unbuilt *layer, buildBases bool, seen map[*file]bool) (parts []unit.Built) {
	for _, f := range unbuilt.resources {
		if !seen[f] && f.isSafeToRead() {
			seen[f] = true
			parts = append(parts, unit.Mapped(f.content().source, nil))
		}
	}
	for _, r := range unbuilt.releases {
		for _, source := range r.built.Sources {
			if r.layer == unbuilt && r.file.faults() == nil {
				parts = append(parts, unit.Mapped(source, r.built.MapOf(source)))
			}
		}
	}
	for _, base := range unbuilt.bases {
		if seen[base.file] {
			continue
		}
		seen[base.file] = true
		var result buildResult
		if buildBases && base.Kind != types.ComponentKind { // a component's patches need the objects of its parent
			result = p.build(base)
		}
		if result.source != nil {
			parts = append(parts, unit.Mapped(result.source, result.sourceMap))
		} else {
			parts = append(parts, p.whatLiesBeneath(base, buildBases && !result.tooLarge, seen)...)
		}
	}
	return parts
}
