package plugins

import (
	"slices"
	"strings"

	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/helper"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	systemclasses "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	"k8s.io/kubernetes/plugin/pkg/admission/priority"
	"k8s.io/kubernetes/plugin/pkg/admission/runtimeclass"
	"k8s.io/kubernetes/plugin/pkg/admission/storage/persistentvolume/resize"
)

// applyPriority gives a pod the priority of its class, or of the default class.
func (c *Chain) applyPriority(r Request, pod *core.Pod) {
	err := initialized(c.Objects, priority.NewPlugin()).Admit(r.Context, r.Attributes, nil)
	if err == nil {
		return
	}
	at := field.NewPath("spec", "priority")
	if strings.Contains(err.Error(), "PreemptionPolicy") {
		at = field.NewPath("spec", "preemptionPolicy")
	}
	// If a default class is known, the plugin has filled in its name.
	class := pod.Spec.PriorityClassName
	switch {
	case class == "":
		const detail = "refused unless the cluster's default PriorityClass has the same; set priorityClassName instead"
		r.Conditional = append(r.Conditional, field.Forbidden(at, detail))
	case IsSystemPriority(class) || c.Objects.Get(PriorityClassKind, "", class) != nil:
		r.refuse(at, err)
	}
}

// checkDefaultPriority refuses a second default class.
func (c *Chain) checkDefaultPriority(r Request, class *scheduling.PriorityClass) {
	plugin := initialized(earlierClasses{c.Objects, class.Name}, priority.NewPlugin())
	r.refuse(field.NewPath("globalDefault"), plugin.Validate(r.Context, r.Attributes, nil))
}

// earlierClasses lists only the PriorityClasses that are stored before the named one. This way a class does not
// conflict with itself, and of two default classes only the second is refused.
type earlierClasses struct {
	Objects
	name string
}

func (e earlierClasses) List(kind schema.GroupKind, namespace string) []runtime.Object {
	classes := e.Objects.List(kind, namespace)
	own := slices.IndexFunc(classes, func(class runtime.Object) bool {
		return class.(*schedulingv1.PriorityClass).Name == e.name
	})
	if own < 0 {
		return classes
	}
	return classes[:own]
}

// applyRuntimeClass gives a pod the overhead, the node selector and the tolerations of its class.
func (c *Chain) applyRuntimeClass(r Request, pod *core.Pod) {
	if !r.isCreate() {
		return
	}
	// The plugin names one conflict, chosen at random. Asking again without that key finds them all.
	for {
		err := initialized(c.Objects, runtimeclass.NewRuntimeClass()).Admit(r.Context, r.Attributes, nil)
		if err == nil {
			return
		}
		_, rest, isConflict := strings.Cut(err.Error(), "runtimeClass.scheduling.nodeSelector[")
		key, _, _ := strings.Cut(rest, "]")
		if _, hasKey := pod.Spec.NodeSelector[key]; !isConflict || !hasKey {
			r.refuse(field.NewPath("spec", "overhead"), err)
			return
		}
		r.refuse(field.NewPath("spec", "nodeSelector").Key(key), err)
		delete(pod.Spec.NodeSelector, key)
	}
}

// checkOverhead refuses a pod whose overhead differs from its RuntimeClass's.
func (c *Chain) checkOverhead(r Request, pod *core.Pod) {
	class := pod.Spec.RuntimeClassName
	if r.isCreate() && (class == nil || c.Objects.Get(RuntimeClassKind, "", *class) != nil) {
		plugin := initialized(c.Objects, runtimeclass.NewRuntimeClass())
		r.refuse(field.NewPath("spec", "overhead"), plugin.Validate(r.Context, r.Attributes, nil))
	}
}

// checkResize refuses to grow a claim whose class forbids it.
func (c *Chain) checkResize(r Request, claim *core.PersistentVolumeClaim) {
	// A claim that names no class may have been given a default class that is not known.
	if r.isCreate() || !helper.PersistentVolumeClaimHasClass(claim) {
		return
	}
	plugin := newPlugin[admission.ValidationInterface](c.Objects, resize.PluginName)
	if err := plugin.Validate(r.Context, r.Attributes, nil); err != nil {
		r.Refusals = append(r.Refusals, field.Forbidden(storagePath(), reasonOf(err)+" (allowVolumeExpansion)"))
	}
}

func storagePath() *field.Path { return field.NewPath("spec", "resources", "requests", "storage") }

// IsSystemPriority reports whether every cluster has a PriorityClass of this name.
func IsSystemPriority(name string) bool { return systemPriority(name) != 0 }

// systemPriority returns the value of a built-in PriorityClass, and 0 for any other name.
func systemPriority(name string) int32 {
	for _, class := range systemclasses.SystemPriorityClasses() {
		if class.Name == name {
			return class.Value
		}
	}
	return 0
}
