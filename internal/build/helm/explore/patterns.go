package explore

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
)

// pathsLike returns the paths in some values that match a pattern, which may contain reads.AnyKey.
// A path's last keys need not be in the values yet.
func (c Chart) pathsLike(pattern []string, values map[string]any) [][]string {
	paths := [][]string{nil}
	for i := range pattern {
		var longer [][]string
		for _, path := range paths {
			for _, key := range c.keysLike(pattern[i:], path, valueAt(values, path)) {
				longer = append(longer, below(path, key))
			}
		}
		paths = longer
	}
	return paths
}

// keysLike returns the keys of the value at a path that match the first element of a pattern.
func (c Chart) keysLike(pattern, path []string, value any) []string {
	mapping, isMapping := value.(map[string]any)
	list, _ := value.([]any)
	switch {
	case pattern[0] != reads.AnyKey && pattern[0] != "" && (isMapping || value == nil):
		return pattern[:1]
	case pattern[0] != reads.AnyKey:
		return nil
	case len(list) > 0:
		return []string{listItem}
	case len(pattern) == 1 || pattern[1] == reads.AnyKey:
		return sortedKeys(mapping)
	}
	// Take the entries that have the next key. If none has it and a template ranges over them, the first will do.
	var having, others []string
	for _, key := range sortedKeys(mapping) {
		entry, isMapping := mapping[key].(map[string]any)
		if _, has := entry[pattern[1]]; has {
			having = append(having, key)
		} else if isMapping {
			others = append(others, key)
		}
	}
	if len(others) == 0 || len(others) < len(mapping) || !c.isRanged(path) {
		return having
	}
	return others[:1]
}

// isRanged reports whether a template ranges over a mapping that it names, and so expects its entries to be alike.
func (c Chart) isRanged(path []string) bool {
	return len(path) > 0 && slices.ContainsFunc(c.Reads.Values.At(path), func(v *reads.Value) bool {
		return v.Path[len(path)-1] != reads.AnyKey && v.IsRanged()
	})
}

// has reports whether the templates use the value at a path in one of some ways.
func (c Chart) has(path []string, kinds ...reads.Kind) bool {
	isUsedSo := func(v *reads.Value) bool { return slices.ContainsFunc(kinds, v.Has) }
	return slices.ContainsFunc(c.Reads.Values.At(path), isUsedSo)
}
