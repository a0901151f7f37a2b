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

// Exclusion excuses a pod from a control. With Images it is about those containers, and otherwise about the pod itself.
type Exclusion struct {
	ControlName     string   `json:"controlName"`
	Images          []string `json:"images"`
	RestrictedField string   `json:"restrictedField"`
	Values          []string `json:"values"`
}

// excuse follows Kyverno: each breach of the part that the exclusion is about cancels a like one of the whole pod.
func (e Exclusion) excuse(breaches []breach, s standard, pod map[string]any) []breach {
	if !slices.ContainsFunc(breaches, func(b breach) bool { return controls[b.id].name == e.ControlName }) {
		return breaches
	}
	named := slices.DeleteFunc(slices.Clone(s), func(c check) bool { return c.name != e.ControlName })
	for _, excused := range named.breaches(e.part(pod)) {
		if !e.covers(excused) {
			continue
		}
		isLike := func(b breach) bool {
			return b.id == excused.id && b.restrictedField() == excused.restrictedField() &&
				(len(e.Images) == 0 || b.container["name"] == excused.container["name"])
		}
		i := slices.IndexFunc(breaches, func(b breach) bool { return isLike(b) && b.message == excused.message })
		if i < 0 {
			i = slices.IndexFunc(breaches, isLike)
		}
		if i >= 0 {
			breaches = slices.Delete(breaches, i, i+1)
		}
	}
	return breaches
}

// mayExcuse reports whether the exclusion could be about a container once its image is filled in.
func (e Exclusion) mayExcuse(b breach) bool {
	image, _ := b.container["image"].(string)
	return len(e.Images) > 0 && controls[b.id].name == e.ControlName && placeholder.In(image, placeholder.Variable)
}

// part gives the containers with the exclusion's images, or else the pod with one blank container for its own.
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

func (e Exclusion) covers(b breach) bool {
	isOther := func(value string) bool { return !pattern.AnyWildcard(e.Values, value) }
	return (e.RestrictedField == "" || e.RestrictedField == b.restrictedField()) &&
		(len(e.Values) == 0 || !slices.ContainsFunc(b.values(), isOther))
}

var digits = lazy.Regexp(`\d+`)

// restrictedField is the field as an exclusion writes it: spec.containers[*].ports[*].hostPort.
func (b breach) restrictedField() string { return digits().ReplaceAllString(b.field, "*") }

// values are those that an exclusion must list, if it lists any.
func (b breach) values() (values []string) {
	switch value := b.value.(type) {
	case nil:
		if b.id == escalation && b.container["securityContext"] != nil {
			return []string{"nil"}
		}
	case map[string]any:
		if b.id != restrictedVolumes {
			return []string{fmt.Sprint(value["path"])}
		}
	case []any:
		for _, item := range value {
			// Of the added capabilities, only those count that the check objects to.
			name := fmt.Sprint(item)
			if !strings.HasSuffix(b.field, ".add") || strings.Contains(b.message, strconv.Quote(name)) {
				values = append(values, name)
			}
		}
	default:
		return []string{fmt.Sprint(value)}
	}
	return values
}
