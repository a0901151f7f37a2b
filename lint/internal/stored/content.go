package stored

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// Content gives an entry as a client would read it from the cluster. A kind without a schema is as it is written.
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

// Unstructured gives an object as JSON has it, and nil for none.
func Unstructured(object runtime.Object) map[string]any {
	if object == nil {
		return nil
	}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object) // the server's own types always convert
	return content
}
