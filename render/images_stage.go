package render

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
)

// Find implements stage.Images.
func (m *imageEditor) Find(object *manifest.Object) []imagetable.Field {
	if object.IsLocal() {
		return nil
	}
	return m.find(object, pods.Find(object, m.catalog.Lookup(object.GroupVersionKind)))
}

// Wanted implements stage.Images.
func (m *imageEditor) Wanted(
	object *manifest.Object, container string, from image.Reference, alias string,
) image.Reference {
	rules := m.rules.inScope(object, container)
	if rule := rules.next(nil, m.fullName(alias)); rule != nil && rule.Name != "" {
		markAsUsed(rule)
		from = rule.applyTo(from)
	}
	to, matches, _ := m.rewrite(from, rules)
	markAsUsed(matches...)
	return to
}

// Rules implements stage.Images.
func (m *imageEditor) Rules(object *manifest.Object, container string, from image.Reference) (indices []int) {
	m.applyUntilStable(from, m.rules.inScope(object, container), m.fullName, func(rule *imageRule) {
		if !slices.Contains(indices, rule.index) { // a second round only finds that nothing is left to do
			indices = append(indices, rule.index)
		}
	})
	return indices
}

// Stays implements stage.Images.
func (m *imageEditor) Stays(object *manifest.Object) []finding.Finding {
	if object.IsLocal() {
		return nil
	}
	return m.findLeftovers(object, m.Find(object))
}

// Exempt implements stage.Images.
func (m *imageEditor) Exempt(spared func(*manifest.Object, imagetable.Field) bool) {
	m.isSkipped = spared
}
