package podsecurity

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/pod-security-admission/policy"

	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// violation is a violation of one check by one field of a pod.
type violation struct {
	setting
	id      policy.CheckID
	message string
}

// setting is a field of a pod.
type setting struct {
	field string
	// value is nil if the field is absent.
	value any
	// container is the container that has the field, or nil.
	container map[string]any
	// alone is a pod that has only this field, and the names of the list items on its path.
	alone any
}

// violations judges a pod. Upstream names offenders only in prose, so a check that fails is run on each field alone.
func (s standard) violations(pod map[string]any) (found []violation) {
	whole := toPod(pod)
	for _, c := range s {
		if result := c.run(&whole.ObjectMeta, &whole.Spec); !result.Allowed {
			offenders := c.offenders(pod)
			if len(offenders) == 0 {
				offenders = []violation{{setting: setting{field: "spec"}, id: c.id, message: describe(result)}}
			}
			found = append(found, offenders...)
		}
	}
	return found
}

func (c check) offenders(pod map[string]any) (found []violation) {
	for _, s := range c.settings(pod) {
		alone := toPod(s.alone)
		if strings.HasSuffix(s.field, ".add") {
			for _, container := range slices.Concat(alone.Spec.InitContainers, alone.Spec.Containers) {
				container.SecurityContext.Capabilities.Drop = []corev1.Capability{"ALL"} // Drop is judged on its own.
			}
		}
		if result := c.run(&alone.ObjectMeta, &alone.Spec); !result.Allowed {
			found = append(found, violation{setting: s, id: c.id, message: describe(result)})
		}
	}
	// This check does not report absent profiles while there is a wrong one, even if an exclusion allows that one.
	if c.id == seccompRestricted && slices.ContainsFunc(found, func(v violation) bool { return v.value != nil }) {
		return slices.DeleteFunc(found, func(v violation) bool { return v.value == nil })
	}
	return found
}

// settings lists the fields that a control is about.
func (c control) settings(pod map[string]any) (found []setting) {
	add := func(path string, evenAbsent bool) {
		for _, s := range expand(pod, strings.Split(path, "."), "") {
			isName := strings.HasSuffix(path, "volumes.*.*") && strings.HasSuffix(s.field, ".name")
			if (s.value != nil || evenAbsent) && !isName {
				found = append(found, s)
			}
		}
	}
	for _, path := range c.ofPod {
		add(path, false)
	}
	for _, path := range c.ofContext {
		add("spec.securityContext."+path, false)
	}
	for _, list := range pods.ContainerLists {
		for _, path := range c.ofContainer {
			add("spec."+list+".*."+path, false)
		}
		for _, path := range c.ofContext {
			inherited, _, _ := unstructured.NestedFieldNoCopy(pod, strings.Split("spec.securityContext."+path, ".")...)
			// An absent field may be a fault, unless the pod's securityContext sets it.
			mayBeRequired := path != "capabilities.add" && (inherited == nil || inherited == false)
			add("spec."+list+".*.securityContext."+path, mayBeRequired)
		}
	}
	return found
}

// expand returns the settings at a path below a value. field is the path of the value itself.
func expand(value any, path []string, field string) (found []setting) {
	if len(path) == 0 {
		return []setting{{field: field, value: value, alone: value}}
	}
	if items, isList := value.([]any); isList && path[0] == "*" {
		for i, item := range items {
			object, _ := item.(map[string]any)
			for _, s := range expand(object, path[1:], fmt.Sprintf("%s[%d]", field, i)) {
				named := map[string]any{"name": object["name"]}
				if alone, isMapping := s.alone.(map[string]any); isMapping {
					maps.Copy(named, alone)
				}
				if slices.Contains(pods.ContainerLists, strings.TrimPrefix(field, "spec.")) {
					s.container = object
				}
				s.alone = []any{named}
				found = append(found, s)
			}
		}
		return found
	}
	object, _ := value.(map[string]any)
	keys := path[:1]
	if path[0] == "*" {
		keys = slices.Sorted(maps.Keys(object))
	}
	for _, key := range keys {
		for _, s := range expand(object[key], path[1:], yamlnode.JoinPath(field, key)) {
			if s.alone != nil {
				s.alone = map[string]any{key: s.alone}
			}
			found = append(found, s)
		}
	}
	return found
}

func toPod(pod any) *corev1.Pod {
	content, _ := pod.(map[string]any)
	converted := &corev1.Pod{}
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(content, converted) // the server has decoded it before
	return converted
}

func describe(result policy.CheckResult) string {
	all := policy.AggregateCheckResults([]policy.CheckResult{result})
	return all.ForbiddenDetail()
}
