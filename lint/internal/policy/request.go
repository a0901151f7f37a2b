package policy

import (
	"fmt"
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

// Object is an object as JSON has it, with int64 for whole numbers. It is shared, so only a copy may be changed.
type Object = map[string]any

// Request is what the server sends to a webhook. Who makes it is not known.
type Request struct {
	Kind      schema.GroupVersionKind
	Resource  schema.GroupVersionResource
	Operation admission.Operation
	// Namespace is empty for a cluster-scoped object, also for a Namespace.
	Namespace, Name string
	// NamespaceKnown is false if the manifest leaves its namespace open, so that Namespace is a stand-in.
	NamespaceKnown bool
	// IsDependent says that a controller makes the object, which is a workload's pod or claim.
	IsDependent bool
	// Object and OldObject have the server's defaults. They convert on first use. A creation has a nil OldObject.
	Object, OldObject func() Object

	// Cluster has the other objects.
	Cluster *check.View
	// Converter and TypeConverter are for upstream's matchers and patchers.
	Converter     func() admission.ObjectInterfaces
	TypeConverter func() managedfields.TypeConverter
}

// With gives the same request for another object.
func (r *Request) With(object Object) *Request {
	changed := *r
	changed.Object = func() Object { return object }
	return &changed
}

// Attributes is the request as upstream's admission code takes it.
func (r *Request) Attributes() admission.Attributes {
	var old, options runtime.Object = nil, &metav1.CreateOptions{}
	if r.Operation == admission.Update {
		old, options = &unstructured.Unstructured{Object: r.OldObject()}, &metav1.UpdateOptions{}
	}
	object := &unstructured.Unstructured{Object: r.Object()}
	return admission.NewAttributesRecord(
		object, old, r.Kind, r.Namespace, r.Name, r.Resource, "", r.Operation, options, false, nil)
}

// Labels are those of the object.
func (r *Request) Labels() labels.Set {
	return (&unstructured.Unstructured{Object: r.Object()}).GetLabels()
}

// HasLabels applies an object selector as the server does, which takes an update that matches before or after.
func (r *Request) HasLabels(selector *metav1.LabelSelector) bool {
	return selector.Size() == 0 || Selects(selector, r.Labels()) ||
		r.Operation == admission.Update && Selects(selector, r.With(r.OldObject()).Labels())
}

// IsNamespace reports whether the object is a Namespace.
func (r *Request) IsNamespace() bool {
	return r.Kind.GroupKind() == reftable.Namespace
}

// NamespaceObject is the Namespace that the request goes to, or nil for a cluster-scoped object.
// With an error, it is not at hand, and has only its name.
func (r *Request) NamespaceObject() (*corev1.Namespace, error) {
	if r.Namespace == "" {
		return nil, nil
	}
	namespace, isAtHand := stored.Namespace(r.Cluster, r.Namespace)
	switch {
	case !r.NamespaceKnown:
		return namespace, ErrOpenNamespace
	case !isAtHand:
		return namespace, fmt.Errorf("it needs the Namespace %q, which is not in the input", r.Namespace)
	}
	return namespace, nil
}

// InNamespaces applies a namespace selector as the server does: to a Namespace itself, and to no other cluster-scoped
// object. It fails if the answer depends on what is not at hand.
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

// ByNameOnly gives a copy that asks only for a namespace's name, and so matches wherever the original might.
func ByNameOnly(selector *metav1.LabelSelector) *metav1.LabelSelector {
	kept := selector.DeepCopy()
	maps.DeleteFunc(kept.MatchLabels, func(key, _ string) bool { return key != corev1.LabelMetadataName })
	kept.MatchExpressions = slices.DeleteFunc(kept.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool {
		return e.Key != corev1.LabelMetadataName
	})
	return kept
}

// Lazily converts an object on first use.
func Lazily(object func() runtime.Object) func() Object {
	return sync.OnceValue(func() Object { return stored.Unstructured(object()) })
}
