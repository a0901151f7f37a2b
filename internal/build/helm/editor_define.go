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

// define is a unit.Definer. It finds where the value that a template or a values file refers to is defined.
func (r *review) define(use unit.VariableUse) (locations []finding.Location) {
	chain := use.DottedName("{{", "}}")
	for _, m := range r.members {
		if chain == "" || !r.isFileOf(m, use.File) {
			continue
		}
		for _, keys := range r.valuesNamed(m, chain, use) {
			if s := r.definitionOf(m, keys); s != nil && s.tree.locate != nil {
				locations = append(locations, s.tree.locate(s.steps()).OfKey())
			}
		}
	}
	return locations
}

// valuesNamed returns the paths in a member's values that a chain of fields such as .Values.db.port refers to.
// A chain that starts at a variable or at the dot of a with refers to the values of that name which its line uses.
func (r *review) valuesNamed(m *member, chain string, use unit.VariableUse) (paths [][]string) {
	if _, keys, isWhole := strings.Cut(chain, ".Values."); isWhole {
		return [][]string{strings.Split(keys, ".")}
	}
	if !strings.Contains(chain, ".") || r.readable() == nil {
		return nil
	}
	isOnLine := func(u reads.Use) bool {
		file := u.Node.File
		return r.leadsTo(file.Path, use.File) && strings.Count(file.Text[:u.Node.Offset()], "\n")+1 == use.LineNumber
	}
	for _, value := range r.readable().Values.All() {
		path := m.ownPath(value.Path)
		hasName := len(path) > 0 && strings.HasSuffix(chain, "."+path[len(path)-1])
		if hasName && slices.ContainsFunc(value.Uses, isOnLine) {
			paths = append(paths, path)
		}
	}
	return paths
}

// isFileOf reports whether the file with a real path belongs to a member.
// The release's values files belong to its top chart, since tpl may be given their texts.
func (r *rendering) isFileOf(m *member, real string) bool {
	isIt := func(f *charts.File) bool { return r.leadsTo(f.Path, real) }
	return m == r.members[0] && r.hasValuesFile(real) || slices.ContainsFunc(slices.Collect(maps.Values(m.Files)), isIt)
}

// definitionOf returns the setting that defines a member's value: its own default, or else the setting that wins.
// If neither exists, it tries the mappings above the value.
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
