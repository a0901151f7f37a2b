package apiserver

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
)

// applyDefaults fills in a decoded object's defaults, and converts it to the form that the strategy takes.
// It is the first part of mutation, and is separate because an update needs the defaults of both sides to compare them.
func (e *endpoint) applyDefaults(decoded runtime.Object) (runtime.Object, error) {
	if e.custom != nil {
		defaulting.Default(decoded.(*unstructured.Unstructured).Object, e.custom.structural)
		return decoded, nil
	}
	legacyscheme.Scheme.Default(decoded)
	internal := schema.GroupVersion{Group: e.kind.Group, Version: runtime.APIVersionInternal}
	return legacyscheme.Scheme.UnsafeConvertToVersion(decoded, internal)
}

// mutate makes the changes that the server makes to a defaulted object before validation, in the server's order.
// After an error the object is not fit to be validated.
func (w *write) mutate() error {
	metadata := must(meta.Accessor(w.object))
	metadata.SetManagedFields(nil)
	w.dropDuplicateOwners(metadata)
	if err := w.setNamespace(metadata); err != nil {
		return err
	}
	w.runMutatingAdmission()
	if w.isUpdate() {
		return w.prepareUpdate(metadata)
	}
	return w.prepareCreate(metadata)
}

func (w *write) dropDuplicateOwners(metadata metav1.Object) {
	var distinct []metav1.OwnerReference
	for i, owner := range metadata.GetOwnerReferences() {
		if slices.ContainsFunc(distinct, func(o metav1.OwnerReference) bool { return reflect.DeepEqual(o, owner) }) {
			text := fmt.Sprintf("metadata.ownerReferences[%d]: a duplicate entry, which the server drops", i)
			w.verdict.AddWarning("", text)
		} else {
			distinct = append(distinct, owner)
		}
	}
	metadata.SetOwnerReferences(distinct)
}

// prepareCreate does what the storage and rest.BeforeCreate do before validation.
// BeforeCreate is not called because it also validates, and returns the errors as text.
func (w *write) prepareCreate(metadata metav1.Object) error {
	rest.WipeObjectMetaSystemFields(metadata)
	metadata.SetUID(stubUID)
	metadata.SetCreationTimestamp(stubTime)
	if needsGeneratedName(w.object) {
		prefix := metadata.GetGenerateName()
		metadata.SetName(prefix[:min(len(prefix), names.MaxGeneratedNameLength)] + stubSuffix)
	}
	if err := w.allocateService(); err != nil {
		// The server stops here. Going on finds the Service's other faults too.
		w.refuse(err)
		w.allocationFailed = true
	}
	w.endpoint.strategy.PrepareForCreate(w.ctx, w.object)
	return nil
}

// prepareUpdate does what the storage and rest.BeforeUpdate do before validation.
func (w *write) prepareUpdate(metadata metav1.Object) error {
	old := must(meta.Accessor(w.old))
	metadata.SetResourceVersion(stubResourceVersion)
	if err := w.allocateService(); err != nil {
		return err
	}
	metadata.SetGeneration(old.GetGeneration())
	w.endpoint.strategy.PrepareForUpdate(w.ctx, w.object, w.old)

	// The fields that only the server writes keep their stored values.
	metadata.SetUID(cmp.Or(metadata.GetUID(), old.GetUID()))
	if created := old.GetCreationTimestamp(); !created.IsZero() {
		metadata.SetCreationTimestamp(created)
	}
	if deleted := old.GetDeletionTimestamp(); !deleted.IsZero() {
		metadata.SetDeletionTimestamp(deleted)
	}
	if metadata.GetDeletionGracePeriodSeconds() == nil {
		metadata.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
	}
	return nil
}

// setNamespace gives the object the request's namespace, or none if its kind is cluster-scoped.
func (w *write) setNamespace(metadata metav1.Object) error {
	expected := rest.ExpectedNamespaceForScope(w.request.Namespace, w.endpoint.strategy.NamespaceScoped())
	return rest.EnsureObjectNamespaceMatchesRequestNamespace(expected, metadata)
}

func needsGeneratedName(object runtime.Object) bool {
	metadata, err := meta.Accessor(object)
	return err == nil && metadata.GetName() == "" && metadata.GetGenerateName() != ""
}
