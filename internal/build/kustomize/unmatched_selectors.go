package kustomize

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
)

// manyObjects is how many objects of one kind show that a layer sets the defaults of many apps.
const manyObjects = 5

// namingLabel matches a selector that picks out one app or one of its parts.
var namingLabel = lazy.Regexp(`(^|[ ,])(app|k8s-app|name|app\.kubernetes\.io/(name|instance|component)) *(=|in\b)`)

// isGeneralPolicy reports whether a patch is a general policy for whichever objects opt in or out by a label or an
// annotation, now or later. Such a patch may match nothing, unless its selector has a typo.
func (m miss) isGeneralPolicy(e entry) bool {
	rest := *m.target
	rest.LabelSelector = ""
	rest.AnnotationSelector = ""
	hasSelector := rest != *m.target
	if !hasSelector || rest.Name != "" || namingLabel().MatchString(m.target.LabelSelector) || m.nearLabel() != "" {
		return false
	}
	candidates := m.selected(rest)
	if len(candidates) == 0 { // the selectors are not to blame, but a wrong kind, group, version or namespace may be
		return e.isReusable() && !m.hasKind() && m.nearKind() == ""
	}
	return e.isReusable() || rest.Kind != "" && len(candidates) >= manyObjects
}

// nearLabel returns the label or annotation key or value that the target's selectors may have a typo of, or "".
func (m miss) nearLabel() string {
	return cmp.Or(
		m.nearWord(m.target.LabelSelector, (*tracedObject).labels),
		m.nearWord(m.target.AnnotationSelector, (*tracedObject).annotations),
	)
}

func (m miss) nearWord(selector string, pairsOf func(*tracedObject) labels.Set) string {
	values := map[string][]string{}
	for _, o := range m.objects {
		for key, value := range pairsOf(&o) {
			values[key] = append(values[key], value)
		}
	}
	requirements, _ := labels.ParseToRequirements(selector) // kustomize refuses one that does not parse
	for _, r := range requirements {
		written := r.ValuesUnsorted()
		candidates := values[r.Key()]
		if candidates == nil { // no object has the key, so the typo may be there
			written = []string{r.Key()}
			candidates = slices.Collect(maps.Keys(values))
		}
		for _, word := range written {
			if near := suggest.Nearest(word, candidates); near != "" && !slices.Contains(candidates, word) {
				return near
			}
		}
	}
	return ""
}
