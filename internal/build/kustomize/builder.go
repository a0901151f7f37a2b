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

// Claim gives a task for each kustomization that no other includes.
func Claim(input *load.Input) (tasks []unit.Task, _ error) {
	p := projectOf(input)
	input.Claim(p.claims)
	if err := p.checkSize(reachedFrom(p.roots...)); err != nil {
		return nil, err
	}
	for _, root := range p.roots {
		tasks = append(tasks, p.taskOf(root))
	}
	return tasks, nil
}

// ClaimSettings takes the kustomizations, their patches and their generators' data, and leaves their resources.
func ClaimSettings(input *load.Input) {
	p := readProject(input, kustomizationsAmong(input.Listed, false))
	input.Claim(func(listed load.File) bool {
		f := p.files[listed.Real]
		return f != nil && !f.resource && listed.Walked && p.claims(listed)
	})
}

// projectOf reads the kustomizations of an input, once.
func projectOf(input *load.Input) *project {
	type key struct{}
	p, _ := load.Once(input, key{}, func() (*project, error) {
		// A kustomization that is named as a file goes into an output as it is, as a function would pass it.
		return readProject(input, kustomizationsAmong(input.Listed, !input.OwnOutput)), nil
	})
	return p
}

func kustomizationsAmong(listed []load.File, withNamed bool) (paths []string) {
	for _, f := range listed {
		if (f.Walked || withNamed) && !f.Unwanted && slices.Contains(manifest.KustomizationNames, filepath.Base(f.Path)) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// claims reports whether a file is not to be read as a plain one.
func (p *project) claims(listed load.File) bool {
	switch f := p.files[listed.Real]; {
	case f == nil:
		return listed.Walked && p.setAside.Holds(listed.Real)
	case f.used:
		return true
	case listed.Walked: // it is commented out, or part of a template or of a component that nothing uses
		p.passOver(listed, f)
	}
	return listed.Walked
}

// passOver counts an unused file. A kustomization that may only lack some quotes is unchecked instead.
func (p *project) passOver(listed load.File, f *file) {
	if slices.Contains(manifest.KustomizationNames, filepath.Base(listed.Path)) && f.templateSign() == templated.Unclear {
		p.input.Unsupported = append(p.input.Unsupported, listed)
	} else {
		p.input.PassOver()
	}
}

func (p *project) taskOf(root *layer) unit.Task {
	task := unit.Task{
		Placement: unit.Placement{
			Name:          p.input.NameOf(filepath.Dir(root.path)),
			Folder:        root.folder,
			IsPart:        p.isPart(root),
			IsSwitchedOff: p.switchedOff().Holds(root.folder),
		},
		Build:  func() (unit.Built, error) { return p.builtOf(root) },
		Finish: func() (unit.Built, error) { return p.wholeOf(root) },
	}
	if len(p.roots) > 1 && p.isInFocus(root) {
		task.Draft = root.draft
	}
	return task
}

// draft gives the files of objects that the build reads.
func (l *layer) draft() (sources []*yamltext.Source) {
	for _, f := range flatMap(l.all(), func(part *layer) []*file { return part.resources }) {
		if f.isSafeToRead() {
			sources = append(sources, f.content().source)
		}
	}
	return sources
}

// isSafeToRead is false for a file with aliases. Only the build may expand those, once it has measured them.
func (f *file) isSafeToRead() bool {
	return f.content().multiplied.Bytes == 0 && f.content().err == nil
}

// isInFocus holds for a build that is handed its objects or renders charts, since its own files do not tell.
func (p *project) isInFocus(root *layer) bool {
	if p.input.Focus == nil || p.input.Postpones() || p.handed != nil {
		return true
	}
	matters := func(f *file) bool { return p.input.IsInFocus(f.path) }
	return slices.ContainsFunc(root.all(), func(l *layer) bool {
		return l.hasCharts() || slices.ContainsFunc(l.files(), matters)
	})
}

// Overlay is a kustomization that no other includes, as someone who edits its files needs to know it.
type Overlay struct {
	// Folder is a real path, and Source is the kustomization's own text.
	Folder string
	Source *yamltext.Source
	// Resources has the real path of each file of objects that the build reads. It is true for those that the overlay lists itself.
	Resources map[string]bool
	// Images are the entries of the overlay and of all that it includes, bases first, with the rules of the bases' functions.
	Images []types.Image
	// Kustomizations are the overlay's own and all that it includes.
	Kustomizations []*manifest.Object
	// Namespace is the one that the kustomization itself sets, or "".
	Namespace string
	Task      unit.Task
}

// Overlays reads the kustomizations of an input, and builds none of them yet.
func Overlays(input *load.Input) (overlays []*Overlay) {
	p := readProject(input, kustomizationsAmong(input.Listed, true))
	for _, root := range p.roots {
		if root.Kind == types.ComponentKind {
			continue // an images entry in it would also change the objects of its parents
		}
		overlay := &Overlay{Folder: root.folder, Source: root.content().source, Resources: map[string]bool{}, Namespace: root.Namespace}
		overlay.Task = p.taskOf(root)
		for _, l := range root.all() {
			overlay.Images = append(overlay.Images, l.Images...)
			if l != root {
				for _, section := range l.renderSettings() {
					overlay.Images = append(overlay.Images, decodeEach[types.Image](section.Get("images"))...)
				}
			}
			overlay.Kustomizations = append(overlay.Kustomizations, l.roots()...)
			for _, f := range l.resources {
				overlay.Resources[f.real] = l == root
			}
		}
		overlays = append(overlays, overlay)
	}
	return overlays
}
