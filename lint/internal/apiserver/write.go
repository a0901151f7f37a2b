package apiserver

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/kubernetes/pkg/apis/core"
)

// write is one attempt to create or update an object. The steps after decoding are its methods.
type write struct {
	endpoint *endpoint
	request  Request
	ctx      context.Context
	// object and old have their defaults, and are in the form that the strategy takes. old is nil for a create.
	object, old runtime.Object
	// allocationFailed says that a Service did not get its addresses and ports.
	allocationFailed bool
	verdict          *Verdict
	// dependents are made on first use.
	dependents     []Dependent
	madeDependents bool
}

// writeKey is the context key of the current write. Stubs that upstream's code calls find the write by it.
type writeKey struct{}

func (e *endpoint) newWrite(r Request, object, old runtime.Object, verdict *Verdict) *write {
	w := &write{endpoint: e, request: r, object: object, old: old, verdict: verdict}
	ctx := request.WithNamespace(e.baseContext, r.Namespace)
	w.ctx = context.WithValue(warning.WithWarningRecorder(ctx, verdict), writeKey{}, w)
	return w
}

// run takes the object through the steps and records the outcome in the verdict.
// Unlike the server it goes on after most errors, so that one run reports every fault.
func (w *write) run() {
	w.verdict.write = w
	if err := w.mutate(); err != nil {
		w.refuse(err)
		return
	}
	w.validate()
	w.admit()
}

func (w *write) isUpdate() bool { return w.old != nil }

// refuse records an error that upstream's code returned.
func (w *write) refuse(err error) {
	w.verdict.Errors = append(w.verdict.Errors, fieldErrorsOf(err)...)
}

// attributes describes the write to an admission plugin.
func (w *write) attributes() admission.Attributes {
	name := must(meta.Accessor(w.object)).GetName()
	namespace := w.request.Namespace
	if _, ok := w.object.(*core.Namespace); ok {
		namespace = name
	}
	operation := admission.Create
	var options runtime.Object = &metav1.CreateOptions{}
	if w.isUpdate() {
		operation = admission.Update
		options = &metav1.UpdateOptions{}
	}
	kind := w.endpoint.kind
	resource := kind.GroupVersion().WithResource(w.endpoint.resource)
	const subresource, dryRun = "", false
	return admission.NewAttributesRecord(
		w.object, w.old, kind, namespace, name, resource, subresource, operation, options, dryRun, stubUser)
}
