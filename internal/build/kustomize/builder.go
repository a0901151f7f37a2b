// Package kustomize builds kustomizations in process, without network or
// plugins, and maps each built field back to the file that brought it in.
package kustomize

import (
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/templated"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Builder makes a unit of each kustomization that no other includes.
var Builder = unit.Builder{Claim: claim}

// projectOf reads the kustomizations of an input, once.
func projectOf(input *load.Input) *project {
	type key struct{}
	p, _ := load.Once(input, key{}, func() (*project, error) {
		var kustomizations []string
		for _, f := range input.Listed {
			// Rendering passes a kustomization that is named as a file through, as a function would.
			if (f.Walked || input.Purpose == load.ToJudge) && !f.Unwanted && slices.Contains(manifest.KustomizationNames, filepath.Base(f.Path)) {
				kustomizations = append(kustomizations, f.Path)
			}
		}
		return readProject(input, kustomizations), nil
	})
	return p
}

func claim(input *load.Input) (tasks []unit.Task) {
	p := projectOf(input)
	input.Claim(p.claims)
	if input.Purpose == load.ToEdit {
		return nil
	}
	if err := p.checkSize(reachedFrom(p.roots...)); err != nil {
		return []unit.Task{func() ([]*unit.Unit, error) { return nil, err }}
	}
	for _, root := range p.roots {
		tasks = append(tasks, func() ([]*unit.Unit, error) {
			if input.IsFollowed() && len(p.roots) > 1 && p.isInFocus(root) {
				return []*unit.Unit{p.draftOf(root)}, nil
			}
			built, err := p.unitOf(root)
			return []*unit.Unit{built}, err
		})
	}
	return tasks
}

// claims reports whether a file is not to be read as a plain one.
func (p *project) claims(listed load.File) bool {
	building := p.input.Purpose != load.ToEdit
	switch f := p.files[listed.Real]; {
	case f == nil:
		return building && listed.Walked && p.isInUsedChart(listed.Real)
	case f.resource && (f.used || !building):
		return building
	case !f.used: // it is commented out, or part of a template or of a component that nothing uses
		if listed.Walked {
			p.passOver(listed, f)
		}
		return listed.Walked
	}
	return building || listed.Walked // a kustomization, a patch or a generator's data
}

// passOver counts an unused file. A kustomization that may only lack some quotes is unchecked instead.
func (p *project) passOver(listed load.File, f *file) {
	if slices.Contains(manifest.KustomizationNames, filepath.Base(listed.Path)) && f.templateSign() == templated.Unclear {
		p.input.Doubtful = append(p.input.Doubtful, listed)
	} else {
		p.input.PassOver()
	}
}

func (p *project) unitOf(root *layer) (*unit.Unit, error) {
	u := &unit.Unit{Name: p.input.NameOf(filepath.Dir(root.path)), Folder: root.folder, IsPart: p.isPart(root), Maps: map[*yamltext.Source]unit.SourceMap{}}
	if !p.isInFocus(root) {
		return u, nil
	}
	built := p.build(root)
	if built.overLimit != nil {
		return nil, built.overLimit
	}
	u.Findings, u.Missing = built.findings, built.missing
	for _, l := range root.all() {
		u.Findings = append(u.Findings, l.duplicateKeys()...)
	}
	for _, r := range root.releases {
		u.Wants, u.Definitions = append(u.Wants, r.unit.Wants...), append(u.Definitions, r.unit.Definitions...)
		u.Findings, u.CopySearches = slices.Concat(u.Findings, r.unit.Findings), append(u.CopySearches, r.unit.CopySearches...)
	}
	if built.source != nil {
		built.addTo(u)
		u.CopiedSecrets = copiedSecrets(root, u)
	} else if p.input.Purpose == load.ToJudge {
		p.addWhatLiesBeneath(u, root, !built.tooLarge, map[*file]bool{root.file: true})
	}
	p.addRemotes(u, root)
	return u, nil
}

// isInFocus holds for a build that is handed its objects or renders charts, since its own files do not tell.
func (p *project) isInFocus(root *layer) bool {
	if p.input.Focus == nil || p.handed != nil {
		return true
	}
	matters := func(f *file) bool { return p.input.IsInFocus(f.path) }
	return slices.ContainsFunc(root.all(), func(l *layer) bool {
		return len(l.charts) > 0 || slices.ContainsFunc(l.files(), matters)
	})
}

// addWhatLiesBeneath gives a unit that cannot be built the bases and the plain resources that can.
func (p *project) addWhatLiesBeneath(u *unit.Unit, unbuilt *layer, buildBases bool, seen map[*file]bool) {
	for _, f := range unbuilt.resources {
		if !seen[f] && f.multiplied() == 0 && f.content().err == nil {
			seen[f] = true
			u.Sources = append(u.Sources, &yamltext.Source{Name: f.path, Text: f.content().source.Text, Order: f.content().source.Order})
		}
	}
	for _, r := range unbuilt.releases {
		for _, source := range r.unit.Sources {
			if r.layer == unbuilt && r.file.faults() == nil {
				buildResult{source: source, sourceMap: r.unit.MapOf(source)}.addTo(u)
			}
		}
	}
	for _, base := range unbuilt.bases {
		if seen[base.file] {
			continue
		}
		seen[base.file] = true
		var built buildResult
		if buildBases && base.Kind != types.ComponentKind { // a component's patches need the objects of its parent
			built = p.build(base)
		}
		if built.source != nil {
			built.addTo(u)
		} else {
			p.addWhatLiesBeneath(u, base, buildBases && !built.tooLarge, seen)
		}
	}
}
