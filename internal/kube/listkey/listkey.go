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

type key struct{ name, fallback string }

// Of is empty for a list that has no merge keys.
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
	return k.fallback
}

// Identify gives an item's identity as a person would read it: name=web, or port=53,protocol=UDP.
func (keys Keys) Identify(item *yaml.Node) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = key.name + "=" + key.valueIn(item)
	}
	return strings.Join(parts, ",")
}

// Missing names the first key if a patch's item lacks it and it has no default.
func (keys Keys) Missing(patch *yaml.Node) string {
	if first := keys[0]; !yamlnode.IsMapping(patch) || first.isOpenIn(patch) {
		return first.name
	}
	return ""
}

func (k key) isOpenIn(patch *yaml.Node) bool {
	return k.fallback == "" && yamlnode.IsNull(yamlnode.Get(patch, k.name))
}

// Addresses reports whether a patch's item is meant for item. A key that it
// leaves out stands for its default or, if there is none, for any value.
func (keys Keys) Addresses(patch, item *yaml.Node) bool {
	return keys.Missing(patch) == "" && !slices.ContainsFunc(keys, func(k key) bool {
		return !k.isOpenIn(patch) && k.valueIn(patch) != k.valueIn(item)
	})
}
