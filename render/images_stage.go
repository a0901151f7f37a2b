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
func (e *imageEditor) Find(object *manifest.Object) []imagetable.Field {
	if object.IsLocal() {
		return nil
	}
	return e.find(object, pods.Find(object, e.catalog.Lookup(object.GroupVersionKind)))
}

// Wanted implements stage.Images.
func (e *imageEditor) Wanted(
	object *manifest.Object, container string, from image.Reference, alias string,
) image.Reference {
	rules := e.rules.inScope(object, container)
	if rule := rules.next(nil, e.fullName(alias)); rule != nil && rule.Name != "" {
		markAsUsed(rule)
		from = rule.applyTo(from)
	}
	to, matches, _ := e.rewrite(from, rules)
	markAsUsed(matches...)
	return to
}

// Rules implements stage.Images.
func (e *imageEditor) Rules(object *manifest.Object, container string, from image.Reference) (indices []int) {
	e.applyUntilStable(from, e.rules.inScope(object, container), e.fullName, func(rule *imageRule) {
		if !slices.Contains(indices, rule.index) { // a second round only finds that nothing is left to do
			indices = append(indices, rule.index)
		}
	})
	return indices
}

// Stays implements stage.Images.
func (e *imageEditor) Stays(object *manifest.Object) []finding.Finding {
	if object.IsLocal() {
		return nil
	}
	return e.findLeftovers(object, e.Find(object))
}

// Exempt implements stage.Images.
func (e *imageEditor) Exempt(isSkipped func(*manifest.Object, imagetable.Field) bool) {
	e.isSkipped = isSkipped
}
