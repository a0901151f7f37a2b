package yamlnode

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Index speeds up repeated searches of one tree, by hashing each large mapping or list when it is first searched.
// The zero value is ready to use, and safe for concurrent use. A nil *Index works too, by linear search.
type Index struct {
	tables lazy.Map[tableKey, map[string][]int]
}

// tableKey includes the node's length, so that a node that gained or lost entries is hashed again.
type tableKey struct {
	node    *yaml.Node
	length  int
	itemKey string
}

// table maps each text that textAt returns to the indexes in n.Content at which it does.
func (x *Index) table(n *yaml.Node, itemKey string, stride int, textAt func(i int) string) map[string][]int {
	return x.tables.Get(tableKey{n, len(n.Content), itemKey}, func(tableKey) map[string][]int {
		indexes := make(map[string][]int, len(n.Content)/stride)
		for i := 0; i < len(n.Content); i += stride {
			text := textAt(i)
			indexes[text] = append(indexes[text], i)
		}
		return indexes
	})
}

// IndexOf is like the function [IndexOf], but uses the index.
func (x *Index) IndexOf(mapping *yaml.Node, key string) int {
	if x == nil || !IsMapping(mapping) || len(mapping.Content) <= 2*FewKeys {
		return IndexOf(mapping, key)
	}
	indexes := x.table(mapping, "", 2, func(i int) string { return mapping.Content[i].Value })[key]
	if indexes == nil {
		return -1
	}
	return indexes[0]
}

// ItemsWith returns the indexes of the items whose key has the given text. An empty key compares the item itself.
func (x *Index) ItemsWith(list *yaml.Node, key, text string) (indexes []int) {
	textAt := func(i int) string {
		if key == "" {
			return Text(list.Content[i])
		}
		return TextAt(list.Content[i], key)
	}
	if x != nil && len(Items(list)) > FewKeys {
		return x.table(list, key, 1, textAt)[text]
	}
	for i := range Items(list) {
		if textAt(i) == text {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
