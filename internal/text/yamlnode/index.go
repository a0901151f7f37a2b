package yamlnode

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Index makes many searches of one tree quick, by hashing each large mapping or list when it is first searched.
// The zero value is ready, and safe for concurrent use. A nil Index scans.
type Index struct {
	tables lazy.Map[tableKey, map[string][]int]
}

// tableKey has the length, so that a node which gained or lost entries is hashed anew.
type tableKey struct {
	node    *yaml.Node
	length  int
	itemKey string
}

// table has the places in n.Content by the text that textAt gives for each.
func (x *Index) table(n *yaml.Node, itemKey string, stride int, textAt func(i int) string) map[string][]int {
	return x.tables.Get(tableKey{n, len(n.Content), itemKey}, func(tableKey) map[string][]int {
		locations := make(map[string][]int, len(n.Content)/stride)
		for i := 0; i < len(n.Content); i += stride {
			locations[textAt(i)] = append(locations[textAt(i)], i)
		}
		return locations
	})
}

// IndexOf is as the function of that name.
func (x *Index) IndexOf(mapping *yaml.Node, key string) int {
	if x == nil || !IsMapping(mapping) || len(mapping.Content) <= 2*FewKeys {
		return IndexOf(mapping, key)
	}
	locations := x.table(mapping, "", 2, func(i int) string { return mapping.Content[i].Value })[key]
	if locations == nil {
		return -1
	}
	return locations[0]
}

// ItemsWith lists the places of a list's items in which a key has some text. An empty key stands for the item itself.
func (x *Index) ItemsWith(list *yaml.Node, key, text string) (locations []int) {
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
			locations = append(locations, i)
		}
	}
	return locations
}
