package stored

import (
	"errors"

	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/openapi"
)

// Parameters returns the objects that a binding's paramRef selects for a request in a namespace.
// An error is the server's reason to refuse the request.
func Parameters(
	cluster *check.View, paramKind *registration.ParamKind, ref *registration.ParamRef, namespace string,
) (found []*index.Entry, err error) {
	kind := schema.FromAPIVersionAndKind(paramKind.APIVersion, paramKind.Kind).GroupKind()
	scope := cluster.Catalog().Scope(kind)
	switch {
	case scope == openapi.ClusterScoped && ref.Namespace != "":
		return nil, errors.New("paramRef.namespace must not be provided for a cluster-scoped `paramKind`")
	case scope == openapi.ClusterScoped:
		namespace = ""
	case ref.Namespace != "":
		namespace = ref.Namespace
	case namespace == "" && scope == openapi.Namespaced:
		return nil, errors.New("cannot use namespaced paramRef in policy binding that matches cluster-scoped resources")
	}
	selector, err := metav1.LabelSelectorAsSelector(ref.Selector)
	if err != nil {
		return nil, err
	}
	for _, e := range cluster.Find(kind) {
		anywhere := scope == openapi.UnknownScope && e.Namespace == ""
		inNamespace := anywhere || e.StoredNamespace() == namespace
		if inNamespace && (e.Name == ref.Name || selector.Matches(labels.Set(e.Object().Labels()))) {
			found = append(found, e)
		}
	}
	return found, nil
}
