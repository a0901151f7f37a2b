package helm

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// An empty or null value leaves no text in the output that a search could find.
// So it is recognized by the template's line that names it, and by the value that it overrides.

const emptiedNote = "it is empty, and takes away the value that the chart would have"

// emptiedBehind returns the emptied setting that a faulty scalar or a syntax error may come from, or nil.
func (r *rendering) emptiedBehind(f field, writer origin) *setting {
	isScalar := len(f.Steps) > 0 && f.Steps[len(f.Steps)-1].Node().Kind == yaml.ScalarNode
	if f.FaultyPart == finding.NoPart || f.IsAboutKey() || writer.piece == nil || f.Object != nil && !isScalar {
		return nil
	}
	return r.emptiedOnLine(f.member, writer.file(), writer.offsetInFile())
}

// emptiedOnLine returns an emptied setting that a template's line names, directly or through an include, or nil.
func (r *rendering) emptiedOnLine(owner *member, template *templates.File, offset int) *setting {
	if !slices.ContainsFunc(r.settings(), r.isEmptied) {
		return nil
	}
	q := settingSearch{rendering: r, scope: owner.keys, names: templates.Names{}}
	q.names.AddLine(template, offset)
	q.names.AddIncluded(r.templates())
	return q.best(func(s *setting, keys []string) (int, bool) {
		points, _ := q.scoreNames(keys)
		return points, points == len(keys) && r.isEmptied(s)
	})
}

// isEmptied reports whether a setting was given as null or "", and overrides a value that is not empty.
func (r *rendering) isEmptied(s *setting) bool {
	isInList := len(s.path) != len(s.keys)
	if !s.isGiven() || s.node().Kind != yaml.ScalarNode || !isBlank(s.node()) || isInList || r.settingAt(s.path) != s {
		return false
	}
	return slices.ContainsFunc(r.settings(), func(other *setting) bool {
		return slices.Equal(other.path, s.path) && !isBlank(other.node())
	})
}
