package apiserver

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// equivalents tells admission which other versions of a resource are served, so
// that a rule for one version also matches the others. Manifests have no
// subresources, so those are ignored.
type equivalents struct {
	mapper meta.RESTMapper
	// known has the answers of mappings, which every policy asks for every object.
	known lazy.Map[schema.GroupVersionResource, []*meta.RESTMapping]
}

func (e *equivalents) EquivalentResourcesFor(resource schema.GroupVersionResource, _ string) []schema.GroupVersionResource {
	var resources []schema.GroupVersionResource
	for _, mapping := range e.mappings(resource) {
		resources = append(resources, mapping.Resource)
	}
	return resources
}

func (e *equivalents) KindFor(resource schema.GroupVersionResource, _ string) schema.GroupVersionKind {
	for _, mapping := range e.mappings(resource) {
		if mapping.Resource == resource {
			return mapping.GroupVersionKind
		}
	}
	return schema.GroupVersionKind{}
}

// mappings has every served version of a resource, and none for one that the mapper does not know.
func (e *equivalents) mappings(resource schema.GroupVersionResource) []*meta.RESTMapping {
	return e.known.Get(resource, func(schema.GroupVersionResource) (mappings []*meta.RESTMapping) {
		// The mapper takes the core group's empty name to mean any group.
		if kind, err := e.mapper.KindFor(resource); err == nil && kind.Group == resource.Group {
			mappings, _ = e.mapper.RESTMappings(kind.GroupKind())
		}
		return mappings
	})
}
