package explore

import (
	"maps"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
)

// listItem is the element of a path that leads into a list, to the item that indexFor chooses.
const listItem = reads.AnyKey

// indexFor chooses the first item that has the next key of a path, or else the very first.
func indexFor(list []any, rest []string) int {
	hasKey := func(item any) bool { return len(rest) > 0 && valueAt(item, rest[:1]) != nil }
	return max(0, slices.IndexFunc(list, hasKey))
}

func below(path []string, key string) []string { return append(slices.Clip(path), key) }

func sortedKeys(mapping map[string]any) []string { return slices.Sorted(maps.Keys(mapping)) }

// valueAt returns the value at a path, or nil.
func valueAt(value any, path []string) any {
	for i, key := range path {
		if list, _ := value.([]any); key == listItem && len(list) > 0 {
			value = list[indexFor(list, path[i+1:])]
		} else {
			mapping, _ := value.(map[string]any)
			value = mapping[key]
		}
	}
	return value
}

// replaced returns a copy of a tree with another value at a path.
func replaced(tree any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	if list, _ := tree.([]any); path[0] == listItem && len(list) > 0 {
		i := indexFor(list, path[1:])
		changed := slices.Clone(list)
		changed[i] = replaced(list[i], path[1:], value)
		return changed
	}
	mapping, _ := tree.(map[string]any)
	changed := map[string]any{}
	maps.Copy(changed, mapping)
	changed[path[0]] = replaced(mapping[path[0]], path[1:], value)
	return changed
}

// isEmpty reports whether a template takes a value as false.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == false || value == "" || value == 0.0 || value == int64(0)
}

// sizeOf counts a value and all that it holds.
func sizeOf(value any) int {
	size := 1
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			size += sizeOf(inner)
		}
	case []any:
		for _, item := range value {
			size += sizeOf(item)
		}
	}
	return size
}

// leavesOf lists the paths of all values except the mappings that have entries.
func leavesOf(mapping map[string]any, above []string) (paths [][]string) {
	for _, key := range sortedKeys(mapping) {
		if inner, _ := mapping[key].(map[string]any); len(inner) > 0 {
			paths = append(paths, leavesOf(inner, below(above, key))...)
		} else {
			paths = append(paths, below(above, key))
		}
	}
	return paths
}

// Nest returns values that have nothing but one value at a path. For an empty path, that value must be a mapping.
func Nest(path []string, value any) map[string]any {
	for _, key := range slices.Backward(path) {
		value = map[string]any{key: value}
	}
	values, _ := value.(map[string]any)
	return values
}

// clone returns a deep copy of a value.
func clone(value any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := maps.Clone(value)
		for key, inner := range copied {
			copied[key] = clone(inner)
		}
		return copied
	case []any:
		copied := slices.Clone(value)
		for i, item := range copied {
			copied[i] = clone(item)
		}
		return copied
	}
	return value
}

// asInFile turns each number into a float64, in place, as Helm reads it from a file.
func asInFile(value any) any {
	switch value := value.(type) {
	case int64:
		return float64(value)
	case map[string]any:
		for key, inner := range value {
			value[key] = asInFile(inner)
		}
	case []any:
		for i, item := range value {
			value[i] = asInFile(item)
		}
	}
	return value
}
