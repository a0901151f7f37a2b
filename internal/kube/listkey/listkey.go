// Package listkey identifies the items of a list by its merge keys.
package listkey

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// Keys are a list's merge keys with their defaults.
type Keys []key

type key struct{ name, defaultValue string }

// Of returns the merge keys of a list's schema, or nil if it has none.
func Of(list openapi.Schema) (keys Keys) {
	for _, name := range list.MergeKeys() {
		field, _ := list.Element().Field(name)
		keys = append(keys, key{name, strings.Trim(string(field.Default()), `"`)})
	}
	return keys
}

func (k key) valueIn(item *yaml.Node) string {
	if n := yamlnode.Get(item, k.name); !yamlnode.IsNull(n) {
		return strings.Trim(string(yamlnode.AppendJSON(nil, n)), `"`)
	}
	return k.defaultValue
}

// Identify returns an item's keys and their values for a reader: name=web, or port=53,protocol=UDP.
func (keys Keys) Identify(item *yaml.Node) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = key.name + "=" + key.valueIn(item)
	}
	return strings.Join(parts, ",")
}

// Missing returns the name of the first key if a patch's item lacks it and it has no default, and otherwise "".
func (keys Keys) Missing(patch *yaml.Node) string {
	if first := keys[0]; !yamlnode.IsMapping(patch) || first.isUnsetIn(patch) {
		return first.name
	}
	return ""
}

// isUnsetIn reports whether the key has neither a value in a patch's item nor a default.
func (k key) isUnsetIn(patch *yaml.Node) bool {
	return k.defaultValue == "" && yamlnode.IsNull(yamlnode.Get(patch, k.name))
}

// Matches reports whether a patch's item matches an item of the list. A key that the patch
// leaves out matches its default or, if it has none, any value.
func (keys Keys) Matches(patch, item *yaml.Node) bool {
	return keys.Missing(patch) == "" && !slices.ContainsFunc(keys, func(k key) bool {
		return !k.isUnsetIn(patch) && k.valueIn(patch) != k.valueIn(item)
	})
}
