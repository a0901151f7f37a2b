package apiserver

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/kubernetes/pkg/apis/resource"
)

// namespaceClient is a stub for the strategies of resource claims. They use it to ask whether a namespace allows
// admin access to devices.
type namespaceClient struct {
	corev1client.NamespaceInterface
}

// Get returns the namespace of the write in progress. If its labels are not known, it allows the access and records a
// conditional refusal.
func (namespaceClient) Get(ctx context.Context, _ string, _ metav1.GetOptions) (*corev1.Namespace, error) {
	w := ctx.Value(writeKey{}).(*write)
	namespace := &corev1.Namespace{}
	if labels, known := w.request.Cluster.NamespaceLabels(w.request.Namespace); known {
		namespace.Labels = labels
		return namespace, nil
	}
	const detail = "admin access to devices is refused unless the namespace has the label " +
		resource.DRAAdminNamespaceLabelKey
	w.verdict.Conditional = append(w.verdict.Conditional, field.Forbidden(field.NewPath("spec"), detail))
	namespace.Labels = map[string]string{resource.DRAAdminNamespaceLabelKey: "true"}
	return namespace, nil
}
