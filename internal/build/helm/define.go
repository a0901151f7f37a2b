package helm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// define is a unit.Definer for .Values in one of the release's files.
func (r *rendering) define(use unit.Use) (places []finding.Place) {
	_, keys, isValue := strings.Cut(use.Chain("{{", "}}"), ".Values.")
	if !isValue {
		return nil
	}
	for _, m := range r.members {
		if !r.isFileOf(m, use.File) {
			continue
		}
		if s := r.definitionOf(m, strings.Split(keys, ".")); s != nil && s.tree.locate != nil {
			places = append(places, s.tree.locate(s.steps()).OfKey())
		}
	}
	return places
}

// isFileOf takes a real path.
// The release's files of values count as its own chart's, since tpl may be given their texts.
func (r *rendering) isFileOf(m *member, real string) bool {
	isIt := func(path string) bool { return path != "" && r.input.Files.RealPath(path) == real }
	if m == r.members[0] && slices.ContainsFunc(r.Values, func(layer Layer) bool { return isIt(layer.File) }) {
		return true
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(m.Files)), func(f *charts.File) bool { return isIt(f.Path) })
}

// definitionOf prefers a member's own default to the value that wins, and either to one that only holds the value.
func (r *rendering) definitionOf(m *member, keys []string) *setting {
	for size := len(keys); size > 0; size-- {
		path := slices.Concat(m.keys, keys[:size])
		found := cmp.Or(r.defaultAt(m, path), r.winners()[reads.PathKey(path)])
		if found == nil && (keys[0] == "global" || m.IsLibrary()) { // these get the release's own values
			found = r.winners()[reads.PathKey(keys[:size])]
		}
		if found != nil {
			return found
		}
	}
	return nil
}
