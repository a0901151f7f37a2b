package kustomize

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// asOriginOf says that the layer builds the object of a place, unless the place is in the layer's own file.
func (l *layer) asOriginOf(place finding.Place) finding.Place {
	if path := place.File; path != l.path {
		place.Origin = l.path
		place.Entries = func() []finding.Place { return l.entriesTo(l.from.RealPath(path), map[*layer]bool{}) }
	}
	return place
}

// entriesTo lists the entries by which the layer includes the file with a real path, the innermost first.
func (l *layer) entriesTo(real string, seen map[*layer]bool) []finding.Place {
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
		return []finding.Place{l.placeOfEntry(slices.Min(own))}
	}
	for _, entry := range slices.Concat(l.Resources, l.Components) {
		included := l.folders[entry]
		if included == nil {
			continue
		}
		if inner := included.entriesTo(real, seen); inner != nil || included.real == real {
			return append(inner, l.placeOfEntry(entry))
		}
	}
	return nil
}

// placeOfEntry looks in the lists of folders first, since a folder is often named as the namespace is.
func (l *layer) placeOfEntry(entry string) finding.Place {
	for _, root := range l.roots() {
		for _, key := range []string{"resources", "bases", "components"} {
			for _, item := range yamlnode.Items(root.Get(key)) {
				if item.Value == entry {
					return root.Place(root.Steps(item))
				}
			}
		}
	}
	return l.siteOf(entry).Place
}
