package kustomize

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
)

// manyObjects of one kind in a build mark a layer that sets the defaults of many apps.
const manyObjects = 5

// namingLabel matches a selector that picks out one app or one of its parts.
var namingLabel = lazy.Regexp(`(^|[ ,])(app|k8s-app|name|app\.kubernetes\.io/(name|instance|component)) *(=|in\b)`)

// isStandingRule reports whether a patch is for whichever objects opt in or out, now or later, and has no typo.
func (m miss) isStandingRule(e entry) bool {
	rest := *m.target
	rest.LabelSelector, rest.AnnotationSelector = "", ""
	if rest == *m.target || rest.Name != "" || namingLabel().MatchString(m.target.LabelSelector) || m.nearLabel() != "" {
		return false
	}
	candidates := m.selected(rest)
	if len(candidates) == 0 { // the selectors are not to blame, but a wrong kind, group, version or namespace may be
		return e.isReusable() && !m.hasKind() && m.nearKind() == ""
	}
	return e.isReusable() || rest.Kind != "" && len(candidates) >= manyObjects
}

// nearLabel finds a key or a value of the objects' labels or annotations that the target has a typo for.
func (m miss) nearLabel() string {
	return cmp.Or(
		m.nearWord(m.target.LabelSelector, (*traced).labels),
		m.nearWord(m.target.AnnotationSelector, (*traced).annotations),
	)
}

func (m miss) nearWord(selector string, pairsOf func(*traced) labels.Set) string {
	values := map[string][]string{}
	for _, o := range m.objects {
		for key, value := range pairsOf(&o) {
			values[key] = append(values[key], value)
		}
	}
	requirements, _ := labels.ParseToRequirements(selector) // kustomize refuses one that does not parse
	for _, r := range requirements {
		written, candidates := r.ValuesUnsorted(), values[r.Key()]
		if candidates == nil {
			written, candidates = []string{r.Key()}, slices.Collect(maps.Keys(values))
		}
		for _, word := range written {
			if near := suggest.Nearest(word, candidates); near != "" && !slices.Contains(candidates, word) {
				return near
			}
		}
	}
	return ""
}
