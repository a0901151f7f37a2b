// Package stored gives admission the objects of a cluster as the server stores them.
package stored

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	listers "k8s.io/client-go/listers/core/v1"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// Object is a manifest as the server would store it. Admission is left out, since it may itself need the object.
type Object struct {
	// Value is nil if the manifest cannot be decoded.
	Value runtime.Object
	// IsValid is false if validation refuses the object.
	IsValid bool
	// IsComplete is false if a field could not be decoded.
	IsComplete bool
}

// Of returns an entry as the server would store it.
var Of = check.Derive(func(v *check.View, e *index.Entry) Object {
	verdict := v.Server.Judge(apiserver.Request{
		Kind:      e.GroupVersionKind,
		Type:      v.Lookup(e.GroupVersionKind),
		Object:    check.Content(e.Object()),
		Namespace: e.StoredNamespace(),
		Cluster:   v,
	})
	if !verdict.Decoded() {
		return Object{}
	}
	value := verdict.Stored()
	if quota, isQuota := value.(*corev1.ResourceQuota); isQuota && e.IsExisting() {
		// A create drops the status, but an existing quota's status says what is in use.
		yamlnode.Decode(e.Object().Get("status"), &quota.Status)
	}
	return Object{Value: value, IsValid: len(verdict.Errors) == 0, IsComplete: len(verdict.Faults) == 0}
})

// Objects implements plugins.Objects.
type Objects struct{ Cluster *check.View }

// usable returns the stored object if the plugins can rely on it, and otherwise nil.
func (o Objects) usable(e *index.Entry) runtime.Object {
	if e == nil || e.Version != "v1" || e.Unit().Missing == unit.TheBuild {
		return nil
	}
	if object := Of(o.Cluster, e); object.IsValid && object.IsComplete {
		return object.Value
	}
	return nil
}

// Get returns nil for an object that is not known.
func (o Objects) Get(kind schema.GroupKind, namespace, name string) runtime.Object {
	return o.usable(o.Cluster.Get(kind, namespace, name))
}

// List leaves out the objects whose namespace is only a guess.
func (o Objects) List(kind schema.GroupKind, namespace string) (found []runtime.Object) {
	for _, e := range o.Cluster.List(kind, namespace) {
		if object := o.usable(e); object != nil && e.ScopedNamespace() == namespace {
			found = append(found, object)
		}
	}
	return found
}

// Namespace returns the Namespace of a name. If the cluster has no manifest of it, found is false, and the result is
// a stub with the name and the labels that are known.
func Namespace(cluster *check.View, name string) (namespace *corev1.Namespace, found bool) {
	if e := cluster.Get(reftable.Namespace, "", name); e != nil {
		if namespace, found = Of(cluster, e).Value.(*corev1.Namespace); found {
			return namespace, true
		}
	}
	own, _ := cluster.NamespaceLabels(name)
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: own}}, false
}

// Namespaces adapts Namespace to the lister of upstream's matcher, which only calls Get.
type Namespaces struct {
	listers.NamespaceLister
	Cluster *check.View
}

// Get never fails.
func (n Namespaces) Get(name string) (*corev1.Namespace, error) {
	namespace, _ := Namespace(n.Cluster, name)
	return namespace, nil
}
