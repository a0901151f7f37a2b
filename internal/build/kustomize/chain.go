package kustomize

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// asOriginOf says that the layer builds the object of a place, unless the place is in the layer's own file.
func (l *layer) asOriginOf(location finding.Location) finding.Location {
	if path := location.File; path != l.path {
		location.Origin = l.path
		location.Entries = func() []finding.Location { return l.entriesTo(l.from.RealPath(path), map[*layer]bool{}) }
	}
	return location
}

// entriesTo lists the entries by which the layer includes the file with a real path, the innermost first.
func (l *layer) entriesTo(real string, seen map[*layer]bool) []finding.Location {
	if seen[l] {
		return nil
	}
	seen[l] = true
	var own []string
	for entry, named := range l.named {
		if named.real == real {
			own = append(own, entry)
		}
	}
	if own != nil {
		return []finding.Location{l.locationOfEntry(slices.Min(own))}
	}
	for _, entry := range slices.Concat(l.Resources, l.Components) {
		included := l.folders[entry]
		if included == nil {
			continue
		}
		if inner := included.entriesTo(real, seen); inner != nil || included.real == real {
			return append(inner, l.locationOfEntry(entry))
		}
	}
	return nil
}

// locationOfEntry looks in the lists of folders first, since a folder is often named as the namespace is.
func (l *layer) locationOfEntry(entry string) finding.Location {
	for _, root := range l.roots() {
		for _, key := range []string{"resources", "bases", "components"} {
			for _, item := range yamlnode.Items(root.Get(key)) {
				if item.Value == entry {
					return root.Location(root.Steps(item))
				}
			}
		}
	}
	return l.nodeLocationOf(entry).Location
}
