package render

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/listkey"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// The directives of a strategic merge patch.
const (
	directive      = "$patch"
	retainKeys     = "$retainKeys"
	deleteFromList = "$deleteFromPrimitiveList/"
	elementOrder   = "$setElementOrder/"
)

// mergeObject applies a strategic merge patch to an object, in place.
func mergeObject(object, patch *yaml.Node, schema openapi.Schema) error {
	result, err := merged(object, patch, schema)
	if err == nil && result != object {
		yamlnode.Assign(object, result)
	}
	return err
}

// merged returns the result of applying patch to current, which may be nil. It changes
// current in place where it can, and returns nil for a deletion.
func merged(current, patch *yaml.Node, schema openapi.Schema) (*yaml.Node, error) {
	action := yamlnode.TextAt(patch, directive)
	switch {
	case yamlnode.IsNull(patch) || action == "delete":
		return nil, nil
	case patch.Kind == yaml.ScalarNode:
		return yamlnode.Copy(patch), nil
	case current == nil || current.Kind != patch.Kind || action == "replace" || schema.PatchStrategy() == "replace":
		current = &yaml.Node{Kind: patch.Kind, Style: patch.Style}
	}
	if yamlnode.IsList(patch) {
		return current, mergeList(current, patch, schema)
	}
	return current, mergeMapping(current, patch, schema)
}

func mergeMapping(mapping, patch *yaml.Node, schema openapi.Schema) error {
	for key, value := range yamlnode.Entries(patch) {
		if key == retainKeys || strings.HasPrefix(key, deleteFromList) || strings.HasPrefix(key, elementOrder) {
			continue
		}
		if key == directive {
			if err := checkAction(mapping, value); err != nil {
				return err
			}
			continue
		}
		field, _ := schema.Field(key)
		current := yamlnode.Get(mapping, key)
		result, err := merged(current, value, field)
		switch {
		case err != nil:
			return err
		case result == nil:
			yamlnode.Delete(mapping, key)
		case yamlnode.IsNull(current) && onlyDeletes(value, result):
			// There was nothing to delete from, so no empty mapping or list is added.
		case result != current:
			yamlnode.Set(mapping, key, result)
		}
	}
	return applyDirectives(mapping, patch, schema)
}

// onlyDeletes reports whether a patch has entries, but left its result empty without a directive that asks for that.
func onlyDeletes(patch, result *yaml.Node) bool {
	return len(result.Content) == 0 && len(patch.Content) > 0 && yamlnode.TextAt(patch, directive) == ""
}

func checkAction(at, action *yaml.Node) error {
	if slices.Contains([]string{"merge", "replace", "delete"}, yamlnode.Text(action)) {
		return nil
	}
	return failAt(at, "$patch is %q, but must be merge, replace or delete", yamlnode.Text(action))
}

// applyDirectives applies $retainKeys, $deleteFromPrimitiveList and $setElementOrder to a merged mapping.
func applyDirectives(mapping, patch *yaml.Node, schema openapi.Schema) error {
	for key, argument := range yamlnode.Entries(patch) {
		listed := func(n *yaml.Node) bool { return contains(argument.Content, n) }
		deleteFrom, deletes := strings.CutPrefix(key, deleteFromList)
		ordered, orders := strings.CutPrefix(key, elementOrder)
		switch {
		case key != retainKeys && !deletes && !orders:
		case !yamlnode.IsList(argument):
			return failAt(mapping, "%s takes a list", key)
		case key == retainKeys:
			for _, present := range yamlnode.Keys(mapping) {
				if listed(yamlnode.NewString(present)) {
					continue
				}
				if yamlnode.Get(patch, present) != nil {
					return failAt(mapping, "the patch sets %q, which its $retainKeys does not list", present)
				}
				yamlnode.Delete(mapping, present)
			}
		case deletes && yamlnode.IsList(yamlnode.Get(mapping, deleteFrom)):
			list := yamlnode.Get(mapping, deleteFrom)
			list.Content = slices.DeleteFunc(list.Content, listed)
		case orders:
			field, _ := schema.Field(ordered)
			reorder(yamlnode.Items(yamlnode.Get(mapping, ordered)), argument.Content, listkey.Of(field))
		}
	}
	return nil
}

func contains(items []*yaml.Node, wanted *yaml.Node) bool {
	return slices.ContainsFunc(items, func(item *yaml.Node) bool { return yamlnode.Equal(item, wanted) })
}

// reorder sorts the items that appear in order among themselves. The other items keep their indexes.
func reorder(items, order []*yaml.Node, keys listkey.Keys) {
	rank := func(item *yaml.Node) int {
		return slices.IndexFunc(order, func(named *yaml.Node) bool {
			return yamlnode.Equal(item, named) || keys != nil && keys.Matches(named, item)
		})
	}
	named := slices.DeleteFunc(slices.Clone(items), func(item *yaml.Node) bool { return rank(item) < 0 })
	slices.SortStableFunc(named, func(a, b *yaml.Node) int { return rank(a) - rank(b) })
	for i, item := range items {
		if rank(item) >= 0 {
			items[i] = named[0]
			named = named[1:]
		}
	}
}

func mergeList(list, patch *yaml.Node, schema openapi.Schema) error {
	keys := listkey.Of(schema)
	// An item that has nothing but a directive applies to the whole list.
	var action string
	var items []*yaml.Node
	for _, item := range patch.Content {
		given := yamlnode.Get(item, directive)
		switch {
		case given != nil && len(item.Content) == 2:
			if err := checkAction(list, given); err != nil {
				return err
			}
			action = given.Value
		case yamlnode.Text(given) == "delete" && keys == nil:
			return failAt(list, "$patch: delete needs a list with merge keys, and the schema gives this one none")
		default:
			items = append(items, item)
		}
	}
	switch {
	case action == "delete":
		items = nil
	case action == "replace":
	case keys != nil:
		return mergeByKey(list, items, keys, schema.Element())
	case strings.Contains(schema.PatchStrategy(), "merge"):
		for _, item := range items {
			if !contains(list.Content, item) {
				list.Content = append(list.Content, yamlnode.Copy(item))
			}
		}
		return nil
	}
	replacement := yamlnode.NewList()
	for _, item := range items {
		result, err := merged(nil, item, schema.Element())
		if err != nil {
			return err
		}
		if result != nil {
			replacement.Content = append(replacement.Content, result)
		}
	}
	yamlnode.Assign(list, replacement)
	return nil
}

func mergeByKey(list *yaml.Node, patches []*yaml.Node, keys listkey.Keys, element openapi.Schema) error {
	deleted := map[*yaml.Node]bool{}
	for _, patch := range patches {
		if missing := keys.Missing(patch); missing != "" {
			return failAt(list, "an item of the patch lacks %q, the merge key of this list", missing)
		}
		if yamlnode.TextAt(patch, directive) == "delete" {
			for _, item := range list.Content {
				deleted[item] = deleted[item] || keys.Matches(patch, item)
			}
		}
	}
	// If a key repeats, the patch's second item with that key is merged into the list's second.
	unpatched := slices.Clone(list.Content)
	for _, patch := range patches {
		var current, base *yaml.Node
		if yamlnode.TextAt(patch, directive) == "delete" {
			continue
		}
		if i := slices.IndexFunc(unpatched, func(item *yaml.Node) bool { return keys.Matches(patch, item) }); i >= 0 {
			current = unpatched[i]
			unpatched = slices.Delete(unpatched, i, i+1)
		}
		// An item that the patch both deletes and gives again is replaced, and keeps its index.
		if !deleted[current] {
			base = current
		}
		delete(deleted, current)
		switch result, err := merged(base, patch, element); {
		case err != nil:
			return err
		case current == nil:
			list.Content = append(list.Content, result)
		case result != current:
			yamlnode.Assign(current, result)
		}
	}
	list.Content = slices.DeleteFunc(list.Content, func(item *yaml.Node) bool { return deleted[item] })
	return nil
}
