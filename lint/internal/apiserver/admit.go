package apiserver

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/kubernetes/pkg/apis/certificates"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/plugin/pkg/admission/certificates/subjectrestriction"

	"github.com/slipway-krm/slipway/lint/internal/apiserver/plugins"
	"github.com/slipway-krm/slipway/openapi"
)

// Admission is the admission control of one cluster: its plugins, mutating policies and webhooks.
type Admission struct {
	Server *Server
	// Lookup finds a kind in the cluster's catalog.
	Lookup  func(schema.GroupVersionKind) *openapi.Kind
	Plugins plugins.Chain
	// Policies is nil if the cluster has no mutating policy.
	Policies MutatingPolicies
	// Webhooks is nil if no policy engine of the cluster mutates.
	Webhooks func(Review) Mutation
	// HasPolicies is true if the cluster has any policy, mutating or validating. A policy may refuse a pod in any
	// namespace.
	HasPolicies bool
	// HasStrictAccount is true if a ServiceAccount limits the Secrets that its pods may mount.
	HasStrictAccount bool
}

// MutatingPolicies changes the object of a request as the cluster's MutatingAdmissionPolicies do.
type MutatingPolicies interface {
	// Mutate returns complete = false if it left out a policy that might apply.
	Mutate(ctx context.Context, request admission.Attributes) (complete bool, denial error)
}

// Admitted is what admission said about an object.
type Admitted struct {
	plugins.Answer
	// Denial is the refusal of a mutating policy.
	Denial error
	// MaySet lists the keys that might still be set by policies that cannot run offline. An empty key means any key.
	MaySet []string
}

// IsIncomplete reports whether a cluster might change the object further.
func (a Admitted) IsIncomplete() bool { return len(a.MaySet) > 0 }

// GetTypeConverter tells a mutating policy how the lists of a kind merge.
func (a *Admission) GetTypeConverter(kind schema.GroupVersionKind) managedfields.TypeConverter {
	return a.endpointOf(kind).typeConverter()
}

func (a *Admission) endpointOf(kind schema.GroupVersionKind) *endpoint {
	return a.Server.endpointFor(kind, a.Lookup(kind))
}

// runMutatingAdmission runs the mutating plugins, policies and webhooks.
func (w *write) runMutatingAdmission() {
	if w.request.Admission == nil {
		return
	}
	if w.isUpdate() && !isLive(w.request.Previous) {
		// A manifest lacks what admission added when it was created, and an update keeps that.
		w.old = w.admittedAsNew(w.old.DeepCopyObject())
		w.object = w.admittedAsNew(w.object)
	}
	request := w.pluginRequest()
	w.mutateOnce(request)
	reinvocation := request.GetReinvocationContext()
	if w.callWebhooks() {
		reinvocation.SetShouldReinvoke()
	}
	// After a policy has changed the object, the server runs every plugin a second time.
	if reinvocation.ShouldReinvoke() && len(request.Refusals) == 0 && w.verdict.Admitted.Denial == nil {
		reinvocation.SetIsReinvoke()
		w.mutateOnce(request)
	}
}

func (w *write) mutateOnce(request plugins.Request) {
	w.request.Admission.Plugins.Mutate(request)
	if policies := w.request.Admission.Policies; policies != nil {
		complete, denial := policies.Mutate(w.ctx, request.Attributes)
		if !complete {
			w.verdict.Admitted.MaySet = []string{""}
		}
		w.verdict.Admitted.Denial = denial
		if w.endpoint.custom != nil {
			// Upstream's dispatcher gives only the built-in kinds their defaults again.
			must(w.endpoint.applyDefaults(w.object))
		}
	}
}

// admittedAsNew gives an object what mutating admission adds to a new one, and ignores its refusals.
func (w *write) admittedAsNew(object runtime.Object) runtime.Object {
	w.endpoint.newWrite(w.request, object, nil, &Verdict{}).runMutatingAdmission()
	return object
}

// admit runs the validating plugins. They take for granted that the object is valid.
func (w *write) admit() {
	if len(w.verdict.Errors) > 0 || len(w.verdict.Faults) > 0 {
		w.explainRangeDefaults()
		return
	}
	if _, ok := w.object.(*certificates.CertificateSigningRequest); ok {
		w.refuse(subjectrestriction.NewPlugin().Validate(w.ctx, w.attributes(), nil))
	}
	if w.request.Admission != nil && w.verdict.Admitted.Denial == nil {
		w.request.Admission.Plugins.Validate(w.pluginRequest())
	}
}

func (w *write) pluginRequest() plugins.Request {
	return plugins.Request{
		Attributes:     w.attributes(),
		Context:        w.ctx,
		NamespaceKnown: w.request.NamespaceKnown,
		Planned:        w.request.planned,
		Answer:         &w.verdict.Admitted.Answer,
	}
}

// explainRangeDefaults adds to each error about a pod's resources which values came from a LimitRange.
func (w *write) explainRangeDefaults() {
	pod, isPod := w.object.(*core.Pod)
	if !isPod {
		return
	}
	defaults, found := strings.CutPrefix(pod.Annotations[plugins.RangeAnnotation], "LimitRanger plugin set: ")
	for _, err := range w.verdict.Errors {
		if found && strings.Contains(err.Field, ".resources") {
			err.Detail += "; a LimitRange set the " + defaults
		}
	}
}
