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
	entry finding.Location
	// source is the repository that has the file, or the file itself. path leads from a repository's top to the file.
	source remote
	path   string
}

// describe says where a line of the file is, for a reader. Line 0 is the whole file.
func (e entrance) describe(line int) string {
	switch {
	case e.source.file != nil && line > 0:
		return fmt.Sprintf("from line %d of %s", line, e.source.item)
	case e.source.file != nil:
		return fmt.Sprintf("from %s", e.source.item)
	case line > 0:
		return fmt.Sprintf("from %s:%d in %s", e.path, line, e.source.item)
	}
	return fmt.Sprintf("from %s in %s", e.path, e.source.item)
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
		isPulled := way.source.pulled
		if isPulled {
			top := b.input.Cache.EntryOf(l.from, way.source.base.folder)
			for _, f := range l.files() {
				path, _ := filepath.Rel(top, f.real) // both are absolute
				entrances[f.path] = entrance{way.entry, way.source, filepath.ToSlash(path)}
			}
		}
		for _, r := range l.remotes {
			next := entrance{entry: way.entry, source: r}
			if !isPulled {
				next.entry = l.locationOfRemote(r)
			}
			if r.file != nil {
				entrances[r.file.path] = next
			} else if r.base != nil {
				visit(r.base, next)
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
	return built.Relocate(func(location finding.Location) finding.Location {
		way, isPulled := entrances[location.File]
		if !isPulled {
			return location
		}
		return b.root.asOriginOf(location.BroughtInBy(way.entry, way.describe(location.Span.Line)))
	})
}

// restoreOrigins makes originAnnotations name repositories and URLs, as kustomize's do, and not the cache.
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
		if b.restoreOrigin(origin, entrances) {
			if err := object.SetOrigin(origin); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *build) restoreOrigin(origin *resource.Origin, entrances map[string]entrance) (isChanged bool) {
	path := pathIn(origin)
	real := b.root.from.RealPath(b.root.pathOf(*path))
	f := b.files[real]
	download, isAlias := b.downloadAt(*path)
	// An alias lies beside its kustomization, which may be a pulled one.
	if l := b.byFolder[filepath.Dir(real)]; isAlias && l != nil {
		f = l.file
	}
	if f == nil {
		return false
	}
	way, isPulled := entrances[f.path]
	if isPulled {
		*path, origin.Repo, origin.Ref = way.path, way.source.item.URL, way.source.item.Version
	}
	if isAlias {
		folder := resource.Origin{Path: filepath.Dir(*path), Repo: origin.Repo, Ref: origin.Ref}
		named := folder.Append(download.entry)
		*path, origin.Repo, origin.Ref = named.Path, named.Repo, named.Ref
	}
	return isPulled || isAlias
}
