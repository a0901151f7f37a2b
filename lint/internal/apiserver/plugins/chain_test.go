package plugins

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/kubernetes/pkg/apis/core"
	_ "k8s.io/kubernetes/pkg/apis/core/install"
	_ "k8s.io/kubernetes/pkg/apis/node/install"
)

// oneObject is a cluster with a single object.
type oneObject struct {
	kind   schema.GroupKind
	object runtime.Object
}

func (oneObject) Get(schema.GroupKind, string, string) runtime.Object { return nil }

func (o oneObject) List(kind schema.GroupKind, _ string) []runtime.Object {
	if kind != o.kind {
		return nil
	}
	return []runtime.Object{o.object}
}

func TestRefusalsNameTheirFields(t *testing.T) {
	amountOf := func(name corev1.ResourceName, amount string) corev1.ResourceList {
		return corev1.ResourceList{name: resource.MustParse(amount)}
	}
	limitRange := func(item corev1.LimitRangeItem) oneObject {
		spec := corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{item}}
		return oneObject{rangeKind, &corev1.LimitRange{Spec: spec}}
	}
	quota := func(hard corev1.ResourceList) oneObject {
		return oneObject{quotaKind, &corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: hard}}}
	}
	container := func(name, cpu string) core.Container {
		amount := core.ResourceList{core.ResourceCPU: resource.MustParse(cpu)}
		return core.Container{Name: name, Resources: core.ResourceRequirements{Requests: amount, Limits: amount}}
	}
	pod := &core.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "web", Namespace: "shop"},
		Spec:       core.PodSpec{Containers: []core.Container{container("a", "1"), container("b", "3")}},
	}
	for name, c := range map[string]struct {
		cluster oneObject
		want    []string
	}{
		"within a quota": {quota(amountOf("requests.cpu", "4")), nil},
		"over a quota": {
			quota(amountOf("requests.cpu", "3")),
			[]string{"spec.containers[1].resources.requests[cpu]"},
		},
		"too many pods": {quota(amountOf("pods", "0")), []string{"metadata.name"}},
		"a limit that a quota requires": {
			quota(amountOf("limits.memory", "1Gi")),
			[]string{"spec.containers[0].resources", "spec.containers[1].resources"},
		},
		"below a container's minimum": {
			limitRange(corev1.LimitRangeItem{Type: corev1.LimitTypeContainer, Min: amountOf("cpu", "2")}),
			[]string{"spec.containers[0].resources.requests[cpu]"},
		},
		"above a pod's maximum": {
			limitRange(corev1.LimitRangeItem{Type: corev1.LimitTypePod, Max: amountOf("cpu", "3")}),
			[]string{"spec.containers[1].resources.limits[cpu]"},
		},
	} {
		attributes := admission.NewAttributesRecord(
			pod, nil, corev1.SchemeGroupVersion.WithKind("Pod"), pod.Namespace, pod.Name,
			corev1.SchemeGroupVersion.WithResource("pods"), "", admission.Create, nil, false, nil)
		request := Request{Attributes: attributes, Context: t.Context(), NamespaceKnown: true, Answer: &Answer{}}
		chain := Chain{Objects: c.cluster}
		chain.Validate(request)
		var got []string
		for _, refusal := range request.Refusals {
			got = append(got, refusal.Field)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want refusals on %q", name, request.Refusals, c.want)
		}
	}
}
