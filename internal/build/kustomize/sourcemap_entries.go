package kustomize

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// withOrigin returns a location with the layer as its Origin, which is the kustomization that builds the object.
// A location in the layer's own file needs none.
func (l *layer) withOrigin(location finding.Location) finding.Location {
	if path := location.File; path != l.path {
		location.Origin = l.path
		location.Entries = func() []finding.Location { return l.entriesTo(l.from.RealPath(path), map[*layer]bool{}) }
	}
	return location
}

// entriesTo locates the chain of entries through which the layer includes a file, the innermost first.
func (l *layer) entriesTo(real string, seen map[*layer]bool) []finding.Location {
	if seen[l] {
		return nil
	}
	seen[l] = true
	var own []string
	for entry, named := range l.filesByEntry {
		if named.real == real {
			own = append(own, entry)
		}
	}
	if own != nil {
		return []finding.Location{l.locateEntry(slices.Min(own))}
	}
	for _, entry := range slices.Concat(l.Resources, l.Components) {
		included := l.basesByEntry[entry]
		if included == nil {
			continue
		}
		if inner := included.entriesTo(real, seen); inner != nil || included.real == real {
			return append(inner, l.locateEntry(entry))
		}
	}
	return nil
}

// locateEntry looks in the lists of folders first, since a folder is often named as the namespace is.
func (l *layer) locateEntry(entry string) finding.Location {
	for _, root := range l.roots() {
		for _, key := range resourceFields {
			for _, item := range yamlnode.Items(root.Get(key)) {
				if item.Value == entry {
					return root.Location(root.Steps(item))
				}
			}
		}
	}
	return l.nodeLocationOf(entry).Location
}
