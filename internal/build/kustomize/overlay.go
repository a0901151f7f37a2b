package kustomize

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Overlay is a kustomization that no other includes, as someone who edits its files needs to know it.
type Overlay struct {
	// Folder is a real path, and Source is the kustomization's own text.
	Folder string
	Source *yamltext.Source
	// Resources has the real path of each file of objects that the build reads. It is true for those that the overlay lists itself.
	Resources map[string]bool
	// Images are the entries of the overlay and of all that it includes, bases first.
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
			overlay.Kustomizations = append(overlay.Kustomizations, l.roots()...)
			for _, f := range l.resources {
				overlay.Resources[input.Files.RealPath(f.path)] = l == root
			}
		}
		overlays = append(overlays, overlay)
	}
	return overlays
}
