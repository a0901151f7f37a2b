package openapi

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestRESTMapperAgreesWithTheCatalog(t *testing.T) {
	catalog := catalogWith(t, "", crd("example.com", "Widget", "Cluster")+crd("example.com", "Service", "Namespaced"))
	mapper := catalog.RESTMapper()
	for _, preferred := range catalog.Kinds() {
		mapping, err := mapper.RESTMapping(preferred.GroupKind())
		if err != nil || mapping.GroupVersionKind != preferred.GroupVersionKind {
			t.Fatalf("%s is preferred, and the mapper gives %v, %v", preferred.GroupVersionKind, mapping, err)
		}
		namespaced := mapping.Scope.Name() == meta.RESTScopeNameNamespace
		if namespaced != (preferred.Scope == Namespaced) {
			t.Errorf("%s has the scope %s", preferred.Kind, mapping.Scope.Name())
		}
		for _, kind := range catalog.Versions(preferred.GroupKind()) {
			resource := kind.GroupVersion().WithResource(kind.Plural)
			if got, err := mapper.KindFor(resource); got != kind.GroupVersionKind {
				t.Errorf("%s: got %s, %v", resource, got, err)
			}
		}
	}
	widget := schema.GroupKind{Group: "example.com", Kind: "Widget"}
	if _, err := mapper.RESTMapping(widget, "v1alpha1"); !meta.IsNoMatchError(err) {
		t.Errorf("a version that is not served gives %v", err)
	}
}
