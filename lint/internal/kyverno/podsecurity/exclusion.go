package podsecurity

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/pattern"
)

// Exclusion exempts a pod from a control. With Images, it covers the containers that have those images.
// Without, it covers the fields of the pod itself.
type Exclusion struct {
	ControlName     string   `json:"controlName"`
	Images          []string `json:"images"`
	RestrictedField string   `json:"restrictedField"`
	Values          []string `json:"values"`
}

// apply removes the violations that the exclusion allows. Like Kyverno, it judges the part of the pod that the
// exclusion is about. Each violation there cancels one similar violation of the whole pod.
func (e Exclusion) apply(violations []violation, s standard, pod map[string]any) []violation {
	if !slices.ContainsFunc(violations, func(v violation) bool { return controls[v.id].name == e.ControlName }) {
		return violations
	}
	named := slices.DeleteFunc(slices.Clone(s), func(c check) bool { return c.name != e.ControlName })
	for _, allowed := range named.violations(e.part(pod)) {
		if !e.covers(allowed) {
			continue
		}
		isSimilar := func(v violation) bool {
			return v.id == allowed.id && v.restrictedField() == allowed.restrictedField() &&
				(len(e.Images) == 0 || v.container["name"] == allowed.container["name"])
		}
		isEqual := func(v violation) bool { return isSimilar(v) && v.message == allowed.message }
		i := slices.IndexFunc(violations, isEqual)
		if i < 0 {
			i = slices.IndexFunc(violations, isSimilar)
		}
		if i >= 0 {
			violations = slices.Delete(violations, i, i+1)
		}
	}
	return violations
}

// mayAllow reports whether the exclusion might allow a violation once the placeholder in its image is filled in.
func (e Exclusion) mayAllow(v violation) bool {
	image, _ := v.container["image"].(string)
	return len(e.Images) > 0 && controls[v.id].name == e.ControlName && placeholder.In(image, placeholder.Variable)
}

// part returns the part of a pod that the exclusion is about: the containers with its images. Without images, it is
// the pod with a single empty container.
func (e Exclusion) part(pod map[string]any) map[string]any {
	spec, _ := pod["spec"].(map[string]any)
	kept := map[string]any{}
	if len(e.Images) == 0 {
		maps.Copy(kept, spec)
		maps.DeleteFunc(kept, func(key string, _ any) bool { return slices.Contains(pods.ContainerLists, key) })
		kept["containers"] = []any{map[string]any{}}
		return map[string]any{"metadata": pod["metadata"], "spec": kept}
	}
	for _, list := range pods.ContainerLists {
		containers, _ := spec[list].([]any)
		kept[list] = slices.DeleteFunc(slices.Clone(containers), func(item any) bool {
			container, _ := item.(map[string]any)
			image, _ := container["image"].(string)
			return !pattern.AnyWildcard(e.Images, image)
		})
	}
	return map[string]any{"spec": kept}
}

func (e Exclusion) covers(v violation) bool {
	isOther := func(value string) bool { return !pattern.AnyWildcard(e.Values, value) }
	return (e.RestrictedField == "" || e.RestrictedField == v.restrictedField()) &&
		(len(e.Values) == 0 || !slices.ContainsFunc(v.values(), isOther))
}

var digits = lazy.Regexp(`\d+`)

// restrictedField returns the field as an exclusion writes it: spec.containers[*].ports[*].hostPort.
func (v violation) restrictedField() string { return digits().ReplaceAllString(v.field, "*") }

// values returns the values that an exclusion must list to allow the violation, if it lists any.
func (v violation) values() (values []string) {
	switch value := v.value.(type) {
	case nil:
		if v.id == escalation && v.container["securityContext"] != nil {
			return []string{"nil"}
		}
	case map[string]any:
		if v.id != restrictedVolumes {
			return []string{fmt.Sprint(value["path"])}
		}
	case []any:
		for _, item := range value {
			// An added capability counts only if the check's message names it.
			name := fmt.Sprint(item)
			if !strings.HasSuffix(v.field, ".add") || strings.Contains(v.message, strconv.Quote(name)) {
				values = append(values, name)
			}
		}
	default:
		return []string{fmt.Sprint(value)}
	}
	return values
}
