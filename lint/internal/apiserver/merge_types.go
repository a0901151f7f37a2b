package apiserver

import (
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// builtInTypes says how server-side apply merges the built-in kinds.
// It is slow to load, so a run that only creates objects never loads it.
var builtInTypes = sync.OnceValue(func() managedfields.TypeConverter {
	return applyconfigurations.NewTypeConverter(legacyscheme.Scheme)
})

// newTypeConverter returns the schema by which server-side apply merges the endpoint's kind.
func (e *endpoint) newTypeConverter() managedfields.TypeConverter {
	switch {
	case e.custom != nil:
		return e.customTypes()
	case e.kind.Group == "apiextensions.k8s.io", e.kind.Group == "apiregistration.k8s.io":
		// client-go lacks these kinds. Their specs have no list that is merged, so the values' own shape is enough.
		return managedfields.NewDeducedTypeConverter()
	}
	return builtInTypes()
}

func (e *endpoint) customTypes() managedfields.TypeConverter {
	finalizers := spec.ArrayProperty(spec.StringProperty())
	finalizers.AddExtension("x-kubernetes-list-type", "set")
	metadata := new(spec.Schema).Typed("object", "").SetProperty("finalizers", *finalizers)

	model := e.custom.structural.ToKubeOpenAPI().SetProperty("metadata", *metadata)
	kind := map[string]any{"group": e.kind.Group, "version": e.kind.Version, "kind": e.kind.Kind}
	model.AddExtension("x-kubernetes-group-version-kind", []any{kind})
	converter, err := managedfields.NewTypeConverter(map[string]*spec.Schema{e.kind.Kind: model}, true)
	if err != nil {
		// A schema that is not from a CRD may lack what the conversion needs.
		return managedfields.NewDeducedTypeConverter()
	}
	return converter
}

// toTyped converts an object's nodes to the typed value that server-side apply works with.
func (e *endpoint) toTyped(n *yaml.Node, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	object := &unstructured.Unstructured{Object: yamlnode.ToValue(n).(map[string]any)}
	object.SetGroupVersionKind(e.kind)
	return e.typeConverter().ObjectToTyped(object, options...)
}
