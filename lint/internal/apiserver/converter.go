package apiserver

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/slipway-krm/slipway/openapi"
)

// Converter lets admission plugins turn objects into the other versions of their kinds,
// so that a rule for one version also matches the others.
func Converter(catalog *openapi.Catalog) admission.ObjectInterfaces {
	versions := runtime.NewEquivalentResourceRegistry()
	for _, preferred := range catalog.Kinds() {
		for _, kind := range catalog.Versions(preferred.GroupKind()) {
			versions.RegisterKindFor(kind.GroupVersion().WithResource(kind.Plural), "", kind.GroupVersionKind)
		}
	}
	scheme := withCustomKinds{legacyscheme.Scheme}
	return &admission.RuntimeObjectInterfaces{
		ObjectCreater:            scheme,
		ObjectTyper:              scheme,
		ObjectDefaulter:          scheme,
		ObjectConvertor:          scheme,
		EquivalentResourceMapper: versions,
	}
}

// withCustomKinds converts custom resources as a CRD without a webhook does: only apiVersion changes.
type withCustomKinds struct{ *runtime.Scheme }

func (s withCustomKinds) New(kind schema.GroupVersionKind) (runtime.Object, error) {
	if s.Recognizes(kind) {
		return s.Scheme.New(kind)
	}
	return &unstructured.Unstructured{}, nil
}

func (s withCustomKinds) Convert(in, out, context any) error {
	if custom, ok := in.(*unstructured.Unstructured); ok {
		custom.DeepCopyInto(out.(*unstructured.Unstructured))
		return nil
	}
	return s.Scheme.Convert(in, out, context)
}
