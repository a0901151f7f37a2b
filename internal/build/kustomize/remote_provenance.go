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

// provenance says how a build comes to read a file of the cache.
type provenance struct {
	// entry is the user's own entry that leads into the cache.
	entry finding.Location
	// source is the repository that has the file, or the file itself.
	source remote
	// path leads from the top of a repository to the file.
	path string
}

// describe says where a line of the file is, for a reader. Line 0 is the whole file.
func (p provenance) describe(line int) string {
	switch {
	case p.source.file != nil && line > 0:
		return fmt.Sprintf("from line %d of %s", line, p.source.item)
	case p.source.file != nil:
		return fmt.Sprintf("from %s", p.source.item)
	case line > 0:
		return fmt.Sprintf("from %s:%d in %s", p.path, line, p.source.item)
	}
	return fmt.Sprintf("from %s in %s", p.path, p.source.item)
}

// provenances maps the path of each pulled file to how the build reaches it.
func (b *build) provenances() map[string]provenance {
	provenances := map[string]provenance{}
	seen := map[*layer]bool{}
	var visit func(l *layer, from provenance)
	visit = func(l *layer, from provenance) {
		if seen[l] {
			return
		}
		seen[l] = true
		isPulled := from.source.pulled
		if isPulled {
			top := b.input.Cache.EntryOf(l.from, from.source.base.folder)
			for _, f := range l.files() {
				path, _ := filepath.Rel(top, f.real) // both are absolute
				provenances[f.path] = provenance{entry: from.entry, source: from.source, path: filepath.ToSlash(path)}
			}
		}
		for _, r := range l.remotes {
			next := provenance{entry: from.entry, source: r}
			if !isPulled {
				next.entry = l.locateRemote(r)
			}
			if r.file != nil {
				provenances[r.file.path] = next
			} else if r.base != nil {
				visit(r.base, next)
			}
		}
		for _, included := range l.includes {
			visit(included, from)
		}
	}
	visit(b.root, provenance{})
	return provenances
}

// relocatePulled moves each location in a pulled file, which the user cannot change, to the entry that brings it in.
func (b *build) relocatePulled(built unit.Built) unit.Built {
	provenances := b.provenances()
	if len(provenances) == 0 {
		return built
	}
	return built.Relocate(func(location finding.Location) finding.Location {
		from, isPulled := provenances[location.File]
		if !isPulled {
			return location
		}
		return b.root.withOrigin(location.IncludedBy(from.entry, from.describe(location.Span.Line)))
	})
}

// restoreOrigins makes originAnnotations name repositories and URLs, as kustomize's do, and not the cache.
func (b *build) restoreOrigins(objects []*resource.Resource) error {
	if !slices.Contains(b.root.BuildMetadata, types.OriginAnnotations) {
		return nil
	}
	provenances := b.provenances()
	for _, object := range objects {
		origin, err := object.GetOrigin()
		if err != nil || origin == nil {
			continue
		}
		if b.restoreOrigin(origin, provenances) {
			if err := object.SetOrigin(origin); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *build) restoreOrigin(origin *resource.Origin, provenances map[string]provenance) (isChanged bool) {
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
	from, isPulled := provenances[f.path]
	if isPulled {
		*path = from.path
		origin.Repo = from.source.item.URL
		origin.Ref = from.source.item.Version
	}
	if isAlias {
		folder := resource.Origin{Path: filepath.Dir(*path), Repo: origin.Repo, Ref: origin.Ref}
		named := folder.Append(download.entry)
		*path = named.Path
		origin.Repo = named.Repo
		origin.Ref = named.Ref
	}
	return isPulled || isAlias
}
