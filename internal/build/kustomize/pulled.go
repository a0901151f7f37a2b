package kustomize

import (
	"fmt"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// pulledFiles knows how one build comes to read files of the cache. The user cannot
// change those, so a fault in one stands on the entry that brings it in.
type pulledFiles struct {
	root *layer
	// entrances are by the paths of the files.
	entrances map[string]entrance
}

// entrance is the way to a pulled file.
type entrance struct {
	// entry is in the last kustomization on the way that is the user's own.
	entry finding.Place
	// repository is the one that has the file, and top is its folder in the cache.
	repository remote
	top        string
}

func (p *project) pulledFilesOf(root *layer) pulledFiles {
	pulled := pulledFiles{root: root, entrances: map[string]entrance{}}
	seen := map[*layer]bool{}
	var visit func(l *layer, way entrance)
	visit = func(l *layer, way entrance) {
		if seen[l] {
			return
		}
		seen[l] = true
		if way.top != "" {
			for _, f := range l.files() {
				pulled.entrances[f.path] = way
			}
		}
		for _, r := range l.remotes {
			if r.base == nil {
				continue
			}
			onward := entrance{entry: way.entry, repository: r, top: p.input.Cache.EntryOf(l.from, r.base.folder)}
			if way.top == "" {
				onward.entry = l.placeOfRemote(r)
			}
			visit(r.base, onward)
		}
		for _, included := range l.includes {
			visit(included, way)
		}
	}
	visit(root, entrance{})
	return pulled
}

// pathIn gives a pulled file's path from the top of its repository.
func (p pulledFiles) pathIn(way entrance, file string) string {
	path, _ := filepath.Rel(way.top, p.root.from.RealPath(file)) // both are absolute
	return filepath.ToSlash(path)
}

// ownPlace moves a place in a pulled file to the user's entry, with a note of where it was.
func (p pulledFiles) ownPlace(place finding.Place) finding.Place {
	if way, isPulled := p.entrances[place.File]; isPulled {
		where := p.pathIn(way, place.File)
		if place.Span.Line > 0 {
			where += fmt.Sprint(":", place.Span.Line)
		}
		notes := append([]string{fmt.Sprintf("from %s in %s", where, way.repository.item)}, place.Way...)
		place = way.entry
		place.Exact, place.Way, place.StandsFor = false, notes, notes[0]
		if place.File != p.root.path {
			place.Origin = p.root.path
		}
	}
	return place
}

// restoreOrigins makes the originAnnotations that a kustomization asks for name repositories, as kustomize's do, and not the cache.
func (p *project) restoreOrigins(root *layer, resources resmap.ResMap) error {
	if !slices.Contains(root.BuildMetadata, types.OriginAnnotations) {
		return nil
	}
	pulled := p.pulledFilesOf(root)
	for _, resource := range resources.Resources() {
		origin, err := resource.GetOrigin()
		if err != nil || origin == nil {
			continue
		}
		path := &origin.Path
		if origin.ConfiguredIn != "" {
			path = &origin.ConfiguredIn
		}
		f := p.files[root.from.RealPath(root.pathOf(*path))]
		if f == nil {
			continue
		}
		if way, isPulled := pulled.entrances[f.path]; isPulled {
			*path, origin.Repo, origin.Ref = pulled.pathIn(way, f.path), way.repository.item.URL, way.repository.item.Version
			if err := resource.SetOrigin(origin); err != nil {
				return err
			}
		}
	}
	return nil
}
