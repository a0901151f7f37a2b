package helm

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// checkTypes compares the given values, and those that the user's charts give their subcharts, with their defaults.
func (r *review) checkTypes() (findings []finding.Finding) {
	trees := slices.Clone(r.given)
	for _, m := range r.members {
		if len(m.processed.Dependencies()) > 0 && m.isOwn() {
			trees = append(trees, r.defaultsOf(m)...)
		}
	}
	for _, tree := range trees {
		tree.walk(func(s *setting) bool {
			if m := r.withOtherType(s); m != nil && !r.takesBothTypes(s.path) {
				findings = append(findings, r.findingOfType(s, m))
			}
			return yamlnode.IsMapping(s.node())
		})
	}
	return findings
}

// withOtherType returns the chart whose default a setting replaces, if one is a mapping and the other a list.
func (r *review) withOtherType(s *setting) *member {
	for _, m := range r.members {
		isBeneath := s.isGiven() || len(m.keys) > len(s.tree.defaultsOf.keys)
		preset, _ := m.defaultValue(s.path)
		if !isBeneath || preset == nil || r.SkipDefaults && m == r.members[0] {
			continue
		}
		_, isMapping := preset.(map[string]any)
		_, isList := preset.([]any)
		if isMapping && yamlnode.IsList(s.node()) || isList && yamlnode.IsMapping(s.node()) {
			return m
		}
		break
	}
	return nil
}

// findingOfType reports at the default if that is the user's and empty, or else at the given setting.
// An empty default only states a type, and changing it fixes all releases.
func (r *review) findingOfType(given *setting, m *member) finding.Finding {
	const effect = "Helm cannot merge the two, so it drops the default and may warn of that at each install; "
	is := "a mapping"
	other := "a list"
	empty := "{}"
	if given.node().Kind == yaml.SequenceNode {
		is, other = other, is
		empty = "[]"
	}
	preset := r.defaultAt(m, given.path)
	if preset == nil || !m.isOwn() || !yamlnode.IsEmpty(preset.node()) || yamlnode.IsEmpty(given.node()) {
		f := finding.New(finding.HelmValueType, "%s is %s, but its default is %s", given.name(), is, other)
		return f.WithHelp(effect + "give " + other).In(r.locationOfKey(given))
	}
	location := r.locationOfKey(preset)
	if given.tree.locate != nil {
		at := given.tree.locate(given.steps())
		location = location.WithNotes(at.Note(is + " is given at " + at.String()))
	}
	f := finding.New(finding.HelmValueType, "the default of %s is %s, but %s is given", preset.name(), other, is)
	return f.WithHelp(effect + "make it " + empty + ", or give " + other).In(location)
}

// takesBothTypes reports whether a template asks for the type of a value, and so is made for either.
func (r *review) takesBothTypes(path []string) bool {
	return anyHas(r.readable().Values.At(path), reads.TypeTested)
}
