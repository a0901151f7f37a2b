package plugins

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"
)

// RangeAnnotation is where the LimitRanger plugin says which defaults it gave a pod.
const RangeAnnotation = "kubernetes.io/limit-ranger"

// rangesFor lists the LimitRanges that apply to a request. They apply to a pod only when it is created.
func (c *Chain) rangesFor(r Request) []runtime.Object {
	if _, isPod := r.GetObject().(*core.Pod); !r.NamespaceKnown || isPod && !r.isCreate() {
		return nil
	}
	return c.Objects.List(rangeKind, r.GetNamespace())
}

func (c *Chain) applyRangeDefaults(r Request, pod *core.Pod) {
	for _, limits := range c.rangesFor(r) {
		r.refuse(field.NewPath("spec"), limitranger.PodMutateLimitFunc(limits.(*corev1.LimitRange), pod))
	}
}

// checkPodRanges validates each container alone, because upstream's messages do not name the container.
func (c *Chain) checkPodRanges(r Request, pod *core.Pod) {
	for _, object := range c.rangesFor(r) {
		limits := object.(*corev1.LimitRange)
		ofContainers := onlyLimitsOf(corev1.LimitTypeContainer, limits)
		for _, container := range containersOf(pod) {
			alone := &core.Pod{Spec: core.PodSpec{Containers: []core.Container{*container.Container}}}
			err := limitranger.PodValidateLimitFunc(ofContainers, alone)
			r.refuseOutOfRange(limits, err, func(a amount) *field.Path { return a.below(container.resourcesPath()) })
		}
		err := limitranger.PodValidateLimitFunc(onlyLimitsOf(corev1.LimitTypePod, limits), pod)
		r.refuseOutOfRange(limits, err, func(a amount) *field.Path { return a.inPod(pod) })
	}
}

func (c *Chain) checkClaimRanges(r Request, claim *core.PersistentVolumeClaim) {
	for _, object := range c.rangesFor(r) {
		limits := object.(*corev1.LimitRange)
		err := limitranger.PersistentVolumeClaimValidateLimitFunc(limits, claim)
		resources := field.NewPath("spec", "resources")
		r.refuseOutOfRange(limits, err, func(a amount) *field.Path { return a.below(resources) })
	}
}

func onlyLimitsOf(kind corev1.LimitType, limits *corev1.LimitRange) *corev1.LimitRange {
	isOther := func(item corev1.LimitRangeItem) bool { return item.Type != kind }
	kept := slices.DeleteFunc(slices.Clone(limits.Spec.Limits), isOther)
	return &corev1.LimitRange{Spec: corev1.LimitRangeSpec{Limits: kept}}
}

// amount names one request or one limit.
type amount struct {
	resource string
	isLimit  bool
}

func (a amount) below(resources *field.Path) *field.Path {
	if a.isLimit {
		return resources.Child("limits").Key(a.resource)
	}
	return resources.Child("requests").Key(a.resource)
}

// inPod finds the field that adds most to a pod's total.
func (a amount) inPod(pod *core.Pod) *field.Path {
	if pod.Spec.Resources != nil {
		return a.below(field.NewPath("spec", "resources"))
	}
	largest := slices.MaxFunc(containersOf(pod), func(x, y container) int {
		first := a.listIn(x)[core.ResourceName(a.resource)]
		second := a.listIn(y)[core.ResourceName(a.resource)]
		return first.Cmp(second)
	})
	return a.below(largest.resourcesPath())
}

func (a amount) listIn(c container) core.ResourceList {
	if a.isLimit {
		return c.Resources.Limits
	}
	return c.Resources.Requests
}

// refuseOutOfRange records a refusal for each of upstream's messages, such as "maximum cpu usage per Container is 2,
// but limit is 3". fieldOf returns the path of the request or the limit that a message is about.
func (r Request) refuseOutOfRange(limits *corev1.LimitRange, err error, fieldOf func(amount) *field.Path) {
	var all utilerrors.Aggregate
	if !errors.As(err, &all) {
		return
	}
	for _, one := range all.Errors() {
		text := strings.ReplaceAll(one.Error(), ".  No ", ", but no ")
		resource, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(text, "minimum "), "maximum "), " ")
		_, given, _ := strings.Cut(text, ", but ")
		at := fieldOf(amount{resource, !strings.Contains(given, "request")})
		r.Refusals = append(r.Refusals, field.Forbidden(at, fmt.Sprintf("LimitRange %q: %s", limits.Name, text)))
	}
}
