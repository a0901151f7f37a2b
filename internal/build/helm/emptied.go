package helm

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// An empty or null value leaves no text in the output by which a search could find it.
// So it is known by the template's line that names it, and by the value that it takes away.

const emptiedNote = "it is empty, and takes away the value that the chart would have"

// emptiedBehind gives the emptied setting that a faulty scalar or a syntax error may come from, or nil.
func (r *rendering) emptiedBehind(f field, written origin) *setting {
	isScalar := len(f.Steps) > 0 && f.Steps[len(f.Steps)-1].Node().Kind == yaml.ScalarNode
	if f.Fault == finding.NoFault || f.IsAboutKey() || written.writer() == nil || f.Object != nil && !isScalar {
		return nil
	}
	return r.emptiedOnLine(f.member, written.file(), written.offsetInFile())
}

// emptiedOnLine gives an emptied setting that a line of a member's template names, also through an include, or nil.
func (r *rendering) emptiedOnLine(owner *member, template *templates.File, offset int) *setting {
	if !slices.ContainsFunc(r.settings(), r.isEmptied) {
		return nil
	}
	q := search{rendering: r, scope: owner.keys, names: templates.Names{}}
	q.names.AddLine(template, offset)
	var included []*templates.File
	for _, m := range r.members {
		included = slices.AppendSeq(included, maps.Values(m.Templates))
	}
	q.names.AddIncluded(included)
	return q.best(func(s *setting, keys []string) (int, bool) {
		points, _ := q.named(keys)
		return points, points == len(keys) && r.isEmptied(s)
	})
}

// isEmptied reports whether a setting was given as null or "", and wins over a value that is not empty.
func (r *rendering) isEmptied(s *setting) bool {
	isInList := len(s.path) != len(s.keys)
	if !s.isGiven() || s.node().Kind != yaml.ScalarNode || !isBlank(s.node()) || isInList || r.settingAt(s.path) != s {
		return false
	}
	return slices.ContainsFunc(r.settings(), func(other *setting) bool { return slices.Equal(other.path, s.path) && !isBlank(other.node()) })
}
