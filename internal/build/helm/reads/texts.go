package reads

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Text is a value or a key that contains an action, and so may read other values if it is given to tpl.
type Text struct {
	Path []string
	Text string
}

// mayHaveAction also holds for a text that ends with a brace, since what follows it may start with another.
func mayHaveAction(text string) bool {
	return strings.Contains(text, "{{") || strings.HasSuffix(text, "{")
}

// TextsOf lists the texts with actions among some values, in a fixed order.
func TextsOf(values map[string]any) []Text { return appendTexts(nil, nil, values) }

func appendTexts(texts []Text, path []string, value any) []Text {
	switch value := value.(type) {
	case string:
		if mayHaveAction(value) {
			texts = append(texts, Text{Path: slices.Clone(path), Text: value})
		}
	case []any:
		for i, item := range value {
			texts = appendTexts(texts, append(path, strconv.Itoa(i)), item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			below := append(path, key)
			texts = appendTexts(appendTexts(texts, below, key), below, value[key])
		}
	}
	return texts
}

// MayExecute reports whether a text may be given to tpl, and may then read values.
// If that is false for all texts of a release, they add nothing to the analysis.
func (a *Analysis) MayExecute(text Text) bool {
	isKey := text.Text == text.Path[len(text.Path)-1]
	readsNoValues := !mayHaveAction(builtInAction().ReplaceAllString(text.Text, ""))
	mayMatter := func(v *Value) bool {
		return (v.Has(Templated) || isKey && v.isKeyTemplated) && (!readsNoValues || v.hasUnusualTpl)
	}
	for size := range len(text.Path) + 1 {
		if slices.ContainsFunc(a.Values.At(text.Path[:size]), mayMatter) {
			return true
		}
	}
	return false
}

// builtInAction matches the commonest actions in values, such as {{ .Release.Name }}, which read no other value.
var builtInAction = lazy.Regexp(`\{\{-? *\$?\.(Release|Chart)\.\w+( *\| *\w+)* *-?\}\}`)
