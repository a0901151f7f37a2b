package policy

import (
	"errors"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission"

	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

// Object is an object in its JSON form, with int64 for whole numbers. It is shared, so only a copy may be changed.
type Object = map[string]any

// Request is what the server sends to a webhook. Who makes it is not known.
type Request struct {
	Kind      schema.GroupVersionKind
	Resource  schema.GroupVersionResource
	Operation admission.Operation
	// Namespace is empty for a cluster-scoped object, also for a Namespace.
	Namespace, Name string
	// NamespaceKnown is false if the manifest leaves its namespace open. Namespace is then a stub.
	NamespaceKnown bool
	// IsDependent is true for a workload's pod or claim, which a controller makes.
	IsDependent bool
	// Object and OldObject return the objects with the server's defaults. OldObject returns nil for a create.
	Object, OldObject func() Object

	// Cluster has the other objects.
	Cluster *check.View
	// Converter and TypeConverter are for upstream's matchers and patchers.
	Converter     func() admission.ObjectInterfaces
	TypeConverter func() managedfields.TypeConverter
}

// With returns a copy of the request for another object.
func (r *Request) With(object Object) *Request {
	changed := *r
	changed.Object = func() Object { return object }
	return &changed
}

// Attributes converts the request for upstream's admission code.
func (r *Request) Attributes() admission.Attributes {
	var old runtime.Object
	var options runtime.Object = &metav1.CreateOptions{}
	if r.Operation == admission.Update {
		old = &unstructured.Unstructured{Object: r.OldObject()}
		options = &metav1.UpdateOptions{}
	}
	object := &unstructured.Unstructured{Object: r.Object()}
	return admission.NewAttributesRecord(
		object, old, r.Kind, r.Namespace, r.Name, r.Resource, "", r.Operation, options, false, nil)
}

// Labels returns the object's labels.
func (r *Request) Labels() labels.Set {
	return (&unstructured.Unstructured{Object: r.Object()}).GetLabels()
}

// HasLabels applies an object selector as the server does: an update matches if the old or the new labels do.
func (r *Request) HasLabels(selector *metav1.LabelSelector) bool {
	return selector.Size() == 0 || Selects(selector, r.Labels()) ||
		r.Operation == admission.Update && Selects(selector, r.With(r.OldObject()).Labels())
}

// IsNamespace reports whether the object is a Namespace.
func (r *Request) IsNamespace() bool {
	return r.Kind.GroupKind() == reftable.Namespace
}

// NamespaceObject returns the Namespace that the request goes to, or nil for a cluster-scoped object.
// If the Namespace is not known, it returns a stub with only the name, and an error that says why.
func (r *Request) NamespaceObject() (*corev1.Namespace, error) {
	if r.Namespace == "" {
		return nil, nil
	}
	namespace, found := stored.Namespace(r.Cluster, r.Namespace)
	switch {
	case !r.NamespaceKnown:
		return namespace, ErrOpenNamespace
	case !found:
		return namespace, MissingNamespace(r.Namespace)
	}
	return namespace, nil
}

var errOpenPolicy = errors.New("it leaves its own namespace open")

// InOwnNamespace decides whether the request goes to the namespace of a namespaced policy. own is empty if the policy
// leaves its namespace open. If the object does so too, both are assumed to land in the same namespace.
func (r *Request) InOwnNamespace(own string) Answer {
	switch {
	case r.Namespace == "":
		return No
	case own == "" && r.NamespaceKnown:
		return Maybe(errOpenPolicy)
	case own != "" && !r.NamespaceKnown:
		return Maybe(ErrOpenNamespace)
	}
	return Known(own == "" || own == r.Namespace)
}

// InNamespaces applies a namespace selector as the server does. A Namespace is matched by its own labels, and any
// other cluster-scoped object always matches. It fails if the answer depends on a Namespace that is not known.
func (r *Request) InNamespaces(selector *metav1.LabelSelector) (bool, error) {
	if selector.Size() == 0 || r.Namespace == "" && !r.IsNamespace() {
		return true, nil
	}
	if r.IsNamespace() {
		return Selects(selector, r.Labels()), nil
	}
	namespace, err := r.NamespaceObject()
	if err == nil {
		return Selects(selector, namespace.Labels), nil
	}
	switch byName := ByNameOnly(selector); {
	case !r.NamespaceKnown && byName.Size() == selector.Size() && Selects(byName, nil):
		return true, nil // It only excludes some names.
	case !r.NamespaceKnown:
		return false, err
	case !Selects(byName, namespace.Labels):
		return false, nil
	case byName.Size() == selector.Size():
		return true, nil
	}
	return false, err
}

// Selects reports whether labels match a selector. An absent one matches all, and an invalid one nothing.
func Selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return selector == nil || err == nil && parsed.Matches(set)
}

// ByNameOnly returns a copy of a selector that looks only at a namespace's name.
// It matches every namespace that the original might match.
func ByNameOnly(selector *metav1.LabelSelector) *metav1.LabelSelector {
	kept := selector.DeepCopy()
	maps.DeleteFunc(kept.MatchLabels, func(key, _ string) bool { return key != corev1.LabelMetadataName })
	kept.MatchExpressions = slices.DeleteFunc(kept.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool {
		return e.Key != corev1.LabelMetadataName
	})
	return kept
}

// LazyObject returns a function that converts an object to its JSON form on first use.
func LazyObject(object func() runtime.Object) func() Object {
	return sync.OnceValue(func() Object { return stored.Unstructured(object()) })
}
