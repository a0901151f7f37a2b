// Package kustomize builds kustomizations in process, without network or
// plugins, and maps each built field back to the file that brought it in.
//
// A project holds the kustomizations of an input, each of which is a layer. A build of one root layer first
// measures what kustomize would do (limits*.go), and then runs kustomize on a view of the files (run.go, view.go).
// A build that lists Slipway as a function runs in phases (phase*.go). The source map (sourcemap*.go) and
// the search for settings that match nothing (trace*.go, unmatched*.go) do their work only on demand.
package kustomize

import (
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/templated"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Claim takes the kustomizations and their files, and returns a task for each kustomization that no other includes.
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
		return f != nil && !f.isResource && listed.Walked && p.claims(listed)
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

// kustomizationsAmong lists the paths of the kustomization files that a walk has found.
// withNamed adds the ones that the user named directly.
func kustomizationsAmong(listed []load.File, withNamed bool) (paths []string) {
	for _, f := range listed {
		isCandidate := (f.Walked || withNamed) && !f.Unwanted
		if isCandidate && isKustomizationFile(f.Path) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func isKustomizationFile(path string) bool {
	return slices.Contains(manifest.KustomizationNames, filepath.Base(path))
}

// claims reports whether a file belongs to a kustomization, and so must not be read as a plain manifest.
func (p *project) claims(listed load.File) bool {
	switch f := p.files[listed.Real]; {
	case f == nil:
		return listed.Walked && p.notStandalone.Contains(listed.Real)
	case f.isUsed:
		return true
	case listed.Walked: // it is commented out, or part of a template or of a component that nothing uses
		p.passOver(listed, f)
	}
	return listed.Walked
}

// passOver counts an unused file as skipped. A kustomization that may only lack some quotes is unchecked instead.
func (p *project) passOver(listed load.File, f *file) {
	if isKustomizationFile(listed.Path) && f.templateSign() == templated.Unclear {
		p.input.Unsupported = append(p.input.Unsupported, listed)
	} else {
		p.input.PassOver()
	}
}

func (p *project) taskOf(root *layer) unit.Task {
	task := unit.Task{
		Placement: unit.Placement{
			Name:           p.input.NameOf(filepath.Dir(root.path)),
			Folder:         root.folder,
			IsPartial:      p.isPartial(root),
			IsCommentedOut: p.commentedOut().Contains(root.folder),
		},
		Build:  func() (unit.Built, error) { return p.buildInFocus(root) },
		Finish: func() (unit.Built, error) { return p.buildInFull(root) },
	}
	if len(p.roots) > 1 && p.isInFocus(root) {
		task.Draft = root.draft
	}
	return task
}

// draft returns the resource files that the build would read, as they are written.
func (l *layer) draft() (sources []*yamltext.Source) {
	for _, f := range flatMap(l.all(), func(part *layer) []*file { return part.resources }) {
		if f.isSafeToRead() {
			sources = append(sources, f.content().source)
		}
	}
	return sources
}

// isSafeToRead is false for a file with aliases. Only the build may expand them, once it has measured them.
func (f *file) isSafeToRead() bool {
	return f.content().aliases.Bytes == 0 && f.content().err == nil
}

// isInFocus reports whether the input's focus requires a kustomization to be built. That is always so for
// a build that is given its objects or renders charts, since its own files do not show what it produces.
func (p *project) isInFocus(root *layer) bool {
	if p.input.Focus == nil || p.input.Postpones() || p.givenObjects != nil {
		return true
	}
	matters := func(f *file) bool { return p.input.IsInFocus(f.path) }
	return slices.ContainsFunc(root.all(), func(l *layer) bool {
		return l.hasCharts() || slices.ContainsFunc(l.files(), matters)
	})
}
