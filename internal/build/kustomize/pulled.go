package kustomize

import (
	"fmt"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// entrance is the way by which a build comes to read a file of the cache.
type entrance struct {
	// entry is in the last kustomization on the way that is the user's own.
	entry finding.Place
	// repository is the one that has the file, and path leads from its top to the file.
	repository remote
	path       string
}

// entrances are by the paths of the pulled files.
func (b *build) entrances() map[string]entrance {
	entrances := map[string]entrance{}
	seen := map[*layer]bool{}
	var visit func(l *layer, way entrance)
	visit = func(l *layer, way entrance) {
		if seen[l] {
			return
		}
		seen[l] = true
		isPulled := way.repository.pulled
		if isPulled {
			top := b.input.Cache.EntryOf(l.from, way.repository.base.folder)
			for _, f := range l.files() {
				path, _ := filepath.Rel(top, f.real) // both are absolute
				entrances[f.path] = entrance{way.entry, way.repository, filepath.ToSlash(path)}
			}
		}
		for _, r := range l.remotes {
			switch {
			case r.base == nil:
			case isPulled:
				visit(r.base, entrance{entry: way.entry, repository: r})
			default:
				visit(r.base, entrance{entry: l.placeOfRemote(r), repository: r})
			}
		}
		for _, included := range l.includes {
			visit(included, way)
		}
	}
	visit(b.root, entrance{})
	return entrances
}

// relocatePulled moves each place in a pulled file, which the user cannot change, to the entry that brings it in.
func (b *build) relocatePulled(built unit.Built) unit.Built {
	entrances := b.entrances()
	if len(entrances) == 0 {
		return built
	}
	return built.Relocate(func(place finding.Place) finding.Place {
		way, isPulled := entrances[place.File]
		if !isPulled {
			return place
		}
		if place.Span.Line > 0 {
			way.path += fmt.Sprint(":", place.Span.Line)
		}
		notes := append([]string{fmt.Sprintf("from %s in %s", way.path, way.repository.item)}, place.Way...)
		place = way.entry
		place.Exact, place.Way, place.StandsFor = false, notes, notes[0]
		if place.File != b.root.path {
			place.Origin = b.root.path
		}
		return place
	})
}

// restoreOrigins makes the originAnnotations that a kustomization asks for name repositories, as kustomize's do, and not the cache.
func (b *build) restoreOrigins(objects []*resource.Resource) error {
	if !slices.Contains(b.root.BuildMetadata, types.OriginAnnotations) {
		return nil
	}
	entrances := b.entrances()
	for _, object := range objects {
		origin, err := object.GetOrigin()
		if err != nil || origin == nil {
			continue
		}
		path := pathIn(origin)
		f := b.files[b.root.from.RealPath(b.root.pathOf(*path))]
		if f == nil {
			continue
		}
		if way, isPulled := entrances[f.path]; isPulled {
			*path, origin.Repo, origin.Ref = way.path, way.repository.item.URL, way.repository.item.Version
			if err := object.SetOrigin(origin); err != nil {
				return err
			}
		}
	}
	return nil
}
