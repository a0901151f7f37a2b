package admission

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	listers "k8s.io/client-go/listers/core/v1"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// objects gives admission the objects of a cluster as the server stores them. It implements plugins.Objects.
type objects struct{ cluster *check.View }

// storedObject has a nil object if the manifest cannot be decoded.
type storedObject struct {
	object runtime.Object
	// isValid is false if validation refuses it, and isWhole if a field could not be decoded.
	isValid, isWhole bool
}

// asStored judges an object without admission, which might otherwise need the object to judge it.
var asStored = check.Derive(func(v *check.View, e *index.Entry) storedObject {
	verdict := v.Server.Judge(apiserver.Request{
		Kind:      e.GroupVersionKind,
		Type:      v.Lookup(e.GroupVersionKind),
		Object:    check.Content(e.Object()),
		Namespace: e.StoredNamespace(),
		Cluster:   v,
	})
	if !verdict.Decoded() {
		return storedObject{}
	}
	stored := verdict.Stored()
	if quota, isQuota := stored.(*corev1.ResourceQuota); isQuota && e.IsExisting() {
		// A create drops the status, but that of an existing quota says what is in use.
		yamlnode.Decode(e.Object().Get("status"), &quota.Status)
	}
	return storedObject{stored, len(verdict.Errors) == 0, len(verdict.Faults) == 0}
})

func (o objects) store(e *index.Entry) storedObject { return asStored(o.cluster, e) }

// usable is the stored object if the plugins can rely on it, and otherwise nil.
func (o objects) usable(e *index.Entry) runtime.Object {
	if e == nil || e.Version != "v1" || e.Unit().Missing == unit.TheBuild {
		return nil
	}
	if stored := o.store(e); stored.isValid && stored.isWhole {
		return stored.object
	}
	return nil
}

func (o objects) Get(kind schema.GroupKind, namespace, name string) runtime.Object {
	return o.usable(o.cluster.Get(kind, namespace, name))
}

// List leaves out the objects whose namespace is only a guess.
func (o objects) List(kind schema.GroupKind, namespace string) (found []runtime.Object) {
	for _, e := range o.cluster.List(kind, namespace) {
		if stored := o.usable(e); stored != nil && e.ScopedNamespace() == namespace {
			found = append(found, stored)
		}
	}
	return found
}

// namespaces returns a Namespace for any name. One that is not at hand has only that name.
type namespaces struct {
	listers.NamespaceLister
	objects objects
}

func (n namespaces) Get(name string) (*corev1.Namespace, error) {
	cluster := n.objects.cluster
	if object := cluster.Get(schema.GroupKind{Kind: "Namespace"}, "", name); object != nil {
		if stored, ok := n.objects.store(object).object.(*corev1.Namespace); ok {
			return stored, nil
		}
	}
	own, _ := cluster.NamespaceLabels(name)
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: own}}, nil
}
