package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	listers "k8s.io/client-go/listers/core/v1"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/openapi"
)

// objects gives admission the objects of a scope as the server stores them. It implements plugins.Objects.
type objects struct {
	scope    *check.Scope
	verdicts lazy.Map[*manifest.Object, storedObject]
	lists    lazy.Map[schema.GroupKind, map[string][]runtime.Object]
}

// storedObject has a nil object if the manifest cannot be decoded.
type storedObject struct {
	object runtime.Object
	// isValid is false if validation refuses it, and isWhole if a field could not be decoded.
	isValid, isWhole bool
}

// store judges an object without admission, which might otherwise need the object to judge it.
func (o *objects) store(object *manifest.Object) storedObject {
	return o.verdicts.Get(object, func(object *manifest.Object) storedObject {
		s := o.scope.NewSubject(object, check.Handle{})
		verdict := o.scope.Server.Judge(apiserver.Request{
			Kind: s.GroupVersionKind, Type: s.Type, Object: s.Content(), Namespace: o.scope.NamespaceOf(object), Cluster: o.scope,
		})
		if !verdict.Decoded() {
			return storedObject{}
		}
		stored := verdict.Stored()
		if quota, isQuota := stored.(*corev1.ResourceQuota); isQuota && slices.Contains(o.scope.Existing.Find(object.GroupKind()), object) {
			// A create drops the status, but that of an existing quota says what is in use.
			yamlnode.Decode(object.Get("status"), &quota.Status)
		}
		return storedObject{stored, len(verdict.Errors) == 0, len(verdict.Faults) == 0}
	})
}

// usable is the stored object if the plugins can rely on it, and otherwise nil.
func (o *objects) usable(object *manifest.Object) runtime.Object {
	if object == nil || object.Version != "v1" || o.scope.Units[object.Tree.Document.Source].Missing == unit.TheBuild {
		return nil
	}
	if stored := o.store(object); stored.isValid && stored.isWhole {
		return stored.object
	}
	return nil
}

func (o *objects) Get(kind schema.GroupKind, namespace, name string) runtime.Object {
	return o.usable(o.scope.Get(kind, namespace, name))
}

func (o *objects) List(kind schema.GroupKind, namespace string) []runtime.Object {
	return o.lists.Get(kind, o.byNamespace)[namespace]
}

// byNamespace leaves out the objects whose namespace is only a guess.
func (o *objects) byNamespace(kind schema.GroupKind) map[string][]runtime.Object {
	index := map[string][]runtime.Object{}
	for _, object := range o.scope.Find(kind) {
		isPlaced := o.scope.Catalog.Scope(kind) == openapi.ClusterScoped || o.scope.KnownNamespaceOf(object) != ""
		if stored := o.usable(object); stored != nil && isPlaced {
			namespace := o.scope.NamespaceOf(object)
			index[namespace] = append(index[namespace], stored)
		}
	}
	return index
}

// namespaces returns a Namespace for any name. One that is not at hand has only that name.
type namespaces struct {
	listers.NamespaceLister
	objects *objects
}

func (n namespaces) Get(name string) (*corev1.Namespace, error) {
	scope := n.objects.scope
	if object := scope.Get(schema.GroupKind{Kind: "Namespace"}, "", name); object != nil {
		if stored, ok := n.objects.store(object).object.(*corev1.Namespace); ok {
			return stored, nil
		}
	}
	own, _ := scope.NamespaceLabels(name)
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: own}}, nil
}
