package stored

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// Content returns an entry as a client would read it from the cluster. A kind without a schema stays as written.
// The result must not be changed.
var Content = check.Derive(func(v *check.View, e *index.Entry) map[string]any {
	var object unstructured.Unstructured
	if value := Of(v, e).Value; value != nil {
		object.Object = Unstructured(value.DeepCopyObject()) // A custom object would share its maps.
	} else {
		object.Object, _ = yamlnode.ToValue(check.Content(e.Object())).(map[string]any)
	}
	object.SetGroupVersionKind(e.GroupVersionKind)
	object.SetNamespace(e.StoredNamespace())
	return object.Object
})

// Unstructured converts an object to its JSON form. It returns nil for nil.
func Unstructured(object runtime.Object) map[string]any {
	if object == nil {
		return nil
	}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object) // the server's own types always convert
	return content
}
