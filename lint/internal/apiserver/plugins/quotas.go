package plugins

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission/plugin/resourcequota"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/apiserver/pkg/quota/v1/generic"
	"k8s.io/dynamic-resource-allocation/deviceclass/extendedresourcecache"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/apis/core"
	evaluators "k8s.io/kubernetes/pkg/quota/v1/evaluator/core"
)

// Charge is what one object takes from one quota. For an update it is the increase.
type Charge struct {
	Quota  *corev1.ResourceQuota
	Amount corev1.ResourceList
}

// checkQuotas asks whether the object alone fits each quota of its namespace.
func (c *Chain) checkQuotas(r Request) {
	if !r.NamespaceKnown || r.GetNamespace() == "" {
		return
	}
	for _, object := range c.Objects.List(quotaKind, r.GetNamespace()) {
		stored := object.(*corev1.ResourceQuota)
		before := startingState(r, stored)
		evaluator := evaluatorFor(r.GetResource().GroupResource())
		after, err := resourcequota.CheckRequest([]corev1.ResourceQuota{before}, r.Attributes, evaluator, nil)
		if err != nil {
			r.Refusals = append(r.Refusals, locateQuotaRefusal(r, stored, reasonOf(err))...)
			continue
		}
		if taken := quota.RemoveZeros(quota.Subtract(after[0].Status.Used, before.Status.Used)); len(taken) > 0 {
			r.Charges = append(r.Charges, Charge{stored, taken})
		}
	}
}

// startingState returns the quota with the status that its controller would give it. Current usage counts only
// against a Pod. Any other object is often applied again, and is then already part of that usage.
func startingState(r Request, stored *corev1.ResourceQuota) corev1.ResourceQuota {
	_, isPod := r.GetObject().(*core.Pod)
	state := *stored
	state.Status = corev1.ResourceQuotaStatus{Hard: stored.Spec.Hard, Used: corev1.ResourceList{}}
	for name := range stored.Spec.Hard {
		var used resource.Quantity
		if isPod && !r.Planned {
			used = stored.Status.Used[name].DeepCopy()
		}
		state.Status.Used[name] = used
	}
	return state
}

// evaluatorFor returns upstream's quota evaluator for a resource. Most resources are only counted.
func evaluatorFor(resource schema.GroupResource) quota.Evaluator {
	if resource == (schema.GroupResource{Group: "resource.k8s.io", Resource: "resourceclaims"}) {
		extended := extendedresourcecache.NewExtendedResourceCache(klog.Background())
		return evaluators.NewResourceClaimEvaluator(nil, extended, nil, nil)
	}
	// Only the evaluator of resource claims needs informers, and only it can fail.
	isWanted := func(r schema.GroupVersionResource) bool { return r.GroupResource() == resource }
	known, _ := evaluators.NewEvaluators(nil, nil, isWanted)
	if i := slices.IndexFunc(known, func(e quota.Evaluator) bool { return e.GroupResource() == resource }); i >= 0 {
		return known[i]
	}
	return generic.NewObjectCountEvaluator(resource, nil, "")
}

// locateQuotaRefusal turns a quota's message into errors on the fields that it is about.
func locateQuotaRefusal(r Request, stored *corev1.ResourceQuota, reason string) field.ErrorList {
	pod, isPod := r.GetObject().(*core.Pod)
	if _, demands, found := strings.Cut(reason, ": must specify "); found && isPod {
		return missingResourceErrors(pod, stored, demands)
	}
	_, requested, _ := strings.Cut(reason, "requested: ")
	name, _, _ := strings.Cut(requested, "=")
	at := field.NewPath("metadata", "name")
	switch {
	case isPod && name != "" && name != "pods" && name != "count/pods":
		resource, isLimit := strings.CutPrefix(strings.TrimPrefix(name, "requests."), "limits.")
		at = amount{resource, isLimit}.inPod(pod)
	case strings.HasSuffix(name, "requests.storage"):
		at = storagePath()
	case strings.HasPrefix(name, "services."):
		at = field.NewPath("spec", "type")
	}
	return field.ErrorList{field.Forbidden(at, reason)}
}

// missingResourceErrors turns "limits.cpu for: a,b; limits.memory for: a" into one error for each container.
func missingResourceErrors(pod *core.Pod, stored *corev1.ResourceQuota, demands string) (errs field.ErrorList) {
	lacking := map[string][]string{}
	for demand := range strings.SplitSeq(demands, "; ") {
		resource, containers, _ := strings.Cut(demand, " for: ")
		for name := range strings.SplitSeq(containers, ",") {
			lacking[name] = append(lacking[name], resource)
		}
	}
	for _, container := range containersOf(pod) {
		if resources := lacking[container.Name]; resources != nil {
			detail := fmt.Sprintf("ResourceQuota %q: container %q must specify %s",
				stored.Name, container.Name, strings.Join(resources, ", "))
			errs = append(errs, field.Required(container.resourcesPath(), detail))
		}
	}
	return errs
}
