package apiserver

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/slipway-krm/slipway/lint/internal/apiserver/controllers"
)

// Dependent is a pod or a claim that a controller makes for an object, with the server's verdict on it.
type Dependent struct {
	controllers.Made
	Verdict *Verdict
}

// Dependents sends the pod and the claims of an accepted object through the same steps as the object.
// It leaves out those that are sure to be accepted, since validating a pod costs as much as validating its workload.
func (v *Verdict) Dependents() []Dependent {
	if !v.Decoded() || v.write.request.Admission == nil {
		return nil
	}
	if !v.write.madeDependents {
		v.write.dependents = v.write.judgeDependents()
		v.write.madeDependents = true
	}
	return v.write.dependents
}

func (w *write) judgeDependents() (dependents []Dependent) {
	if !controllers.MakesAny(w.object) {
		return nil
	}
	admission := w.request.Admission
	isInspected := admission.HasPolicies ||
		admission.HasStrictAccount ||
		w.request.NamespaceKnown && admission.Plugins.HasLimits(w.request.Namespace)
	if !isInspected && !controllers.MayBeRefused(w.object) {
		return nil
	}
	for _, made := range controllers.Make(w.endpoint.toVersioned(w.object)) {
		dependents = append(dependents, Dependent{made, w.judgeDependent(made)})
	}
	return dependents
}

func (w *write) judgeDependent(made controllers.Made) (verdict *Verdict) {
	// A mutation that was not run on the workload may have changed its template.
	verdict = &Verdict{Admitted: Admitted{MaySet: slices.Clone(w.verdict.Admitted.MaySet)}}
	defer verdict.recordCrash("it")
	e := w.request.Admission.endpointOf(corev1.SchemeGroupVersion.WithKind(made.Kind()))
	request := Request{
		Kind:           e.kind,
		Namespace:      w.request.Namespace,
		NamespaceKnown: w.request.NamespaceKnown,
		Cluster:        w.request.Cluster,
		Admission:      w.request.Admission,
		planned:        true,
	}
	object := must(e.applyDefaults(made.Object.DeepCopyObject()))
	e.newWrite(request, object, nil, verdict).run()
	return verdict
}

// Pod returns the object's pod as it would be stored: the Pod itself, or the pod that Dependents made for a workload.
// It returns nil if there is neither.
func (v *Verdict) Pod() *corev1.Pod {
	var stored runtime.Object
	dependents := v.Dependents()
	if len(dependents) > 0 && dependents[0].Kind() == "Pod" && dependents[0].Verdict.Decoded() {
		stored = dependents[0].Verdict.Stored()
	} else if v.Decoded() {
		stored = v.Stored()
	}
	pod, _ := stored.(*corev1.Pod)
	return pod
}
