package kustomize

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Overlay describes a kustomization that no other includes, for commands that edit its files.
type Overlay struct {
	// Folder is a real path.
	Folder string
	// Source is the kustomization's own text.
	Source *yamltext.Source
	// Resources has the real path of each resource file that the build reads.
	// The value is true if the overlay lists the file itself.
	Resources map[string]bool
	// Images has the images entries of the overlay and of all that it includes, bases first.
	// The image rules of the bases' functions are among them.
	Images []types.Image
	// Kustomizations has the overlay's own kustomization and every one that it includes.
	Kustomizations []*manifest.Object
	// Namespace is the namespace that the kustomization itself sets, or "".
	Namespace string
	Task      unit.Task
}

// Overlays reads the kustomizations of an input, and builds none of them yet.
func Overlays(input *load.Input) (overlays []*Overlay) {
	p := readProject(input, kustomizationsAmong(input.Listed, true))
	for _, root := range p.roots {
		// An images entry in a component would also change the objects of its parents.
		if root.Kind != types.ComponentKind {
			overlays = append(overlays, p.overlayOf(root))
		}
	}
	return overlays
}

func (p *project) overlayOf(root *layer) *Overlay {
	overlay := &Overlay{
		Folder:    root.folder,
		Source:    root.content().source,
		Resources: map[string]bool{},
		Namespace: root.Namespace,
		Task:      p.taskOf(root),
	}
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
	return overlay
}
