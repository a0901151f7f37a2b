package apiserver

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Upstream's strategic merge is quadratic in a list's length. So a long list
// is merged beforehand, by the same code, in batches of this many items.
const listBatch = 32

// mergeSides holds the three sides of a merge: a field as last applied, as the manifest has it, and as it is stored.
type mergeSides struct{ original, modified, current *yaml.Node }

func (s mergeSides) get(key string) mergeSides {
	return mergeSides{yamlnode.Get(s.original, key), yamlnode.Get(s.modified, key), yamlnode.Get(s.current, key)}
}

func (s mergeSides) toJSON() (original, modified, current []byte) {
	original = yamlnode.AppendJSON(nil, s.original)
	modified = yamlnode.AppendJSON(nil, s.modified)
	current = yamlnode.AppendJSON(nil, s.current)
	return original, modified, current
}

// strategicMerge applies kubectl's patch to the stored mapping, and returns the result as JSON.
func (s mergeSides) strategicMerge(schema strategicpatch.LookupPatchMeta) ([]byte, error) {
	original, modified, current := s.toJSON()
	patch, err := strategicpatch.CreateThreeWayMergePatch(original, modified, current, schema, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, schema)
}

// mergeLongLists merges each long list into the current side. It deletes the list from the other two sides, so that
// the patch leaves it alone.
func (s mergeSides) mergeLongLists(schema strategicpatch.LookupPatchMeta) {
	for _, key := range yamlnode.Keys(s.modified) {
		if len(yamlnode.Get(s.modified, key).Content) == 0 {
			continue
		}
		switch field := s.get(key); {
		case yamlnode.IsMapping(field.modified) && yamlnode.IsMapping(field.current):
			inner, _, err := schema.LookupPatchMetadataForStruct(key)
			if err == nil && hasLongList(field.modified, field.current) {
				field.mergeLongLists(inner)
			}
		case yamlnode.IsList(field.modified) && yamlnode.IsList(field.current):
			s.mergeList(key, schema)
		}
	}
}

func hasLongList(nodes ...*yaml.Node) bool {
	return slices.ContainsFunc(nodes, func(n *yaml.Node) bool {
		return len(yamlnode.Items(n)) > listBatch || hasLongList(n.Content...)
	})
}

func (s mergeSides) mergeList(key string, schema strategicpatch.LookupPatchMeta) {
	list := s.get(key)
	itemSchema, patchMeta, err := schema.LookupPatchMetadataForSlice(key)
	if err != nil || patchMeta.GetPatchMergeKey() == "" || !slices.Contains(patchMeta.GetPatchStrategies(), "merge") {
		return
	}
	items, regular := list.pairItems(patchMeta.GetPatchMergeKey())
	for _, item := range items {
		if item.current != nil {
			item.mergeLongLists(itemSchema)
		}
	}
	if !regular || max(len(items), len(list.current.Content)) <= listBatch {
		return
	}
	var merged []*yaml.Node
	for batch := range slices.Chunk(items, listBatch) {
		text, err := batchOf(key, batch).strategicMerge(schema)
		var result map[string]any
		if err != nil || json.Unmarshal(text, &result) != nil {
			return // The merge of the whole object will report the same error.
		}
		merged = append(merged, yamlnode.Items(yamlnode.FromValue(result[key]))...)
	}
	list.current.Content = merged
	yamlnode.Delete(s.original, key)
	yamlnode.Delete(s.modified, key)
}

// pairItems finds each of the manifest's items in the other two lists. It returns nil if a merge key is absent or
// repeated. The lists are regular if no item is only in the stored list. The result of the merge then has just the
// manifest's items, in their order.
func (s mergeSides) pairItems(mergeKey string) (items []mergeSides, regular bool) {
	var byKey [3]map[string]*yaml.Node
	for i, list := range []*yaml.Node{s.original, s.modified, s.current} {
		byKey[i] = map[string]*yaml.Node{}
		for _, item := range yamlnode.Items(list) {
			key := yamlnode.TextAt(item, mergeKey)
			if key == "" || byKey[i][key] != nil {
				return nil, false
			}
			byKey[i][key] = item
		}
	}
	original, modified, current := byKey[0], byKey[1], byKey[2]
	for _, item := range s.modified.Content {
		key := yamlnode.TextAt(item, mergeKey)
		items = append(items, mergeSides{original[key], item, current[key]})
	}
	for key := range current {
		if original[key] == nil && modified[key] == nil {
			return items, false
		}
	}
	return items, true
}

// batchOf makes the three sides of a merge for some items. Each side is a mapping with one list, under key.
func batchOf(key string, items []mergeSides) mergeSides {
	side := func(of func(mergeSides) *yaml.Node) *yaml.Node {
		list := yamlnode.NewList()
		for _, item := range items {
			if n := of(item); n != nil {
				list.Content = append(list.Content, n)
			}
		}
		mapping := yamlnode.NewMapping()
		yamlnode.Set(mapping, key, list)
		return mapping
	}
	return mergeSides{
		original: side(func(s mergeSides) *yaml.Node { return s.original }),
		modified: side(func(s mergeSides) *yaml.Node { return s.modified }),
		current:  side(func(s mergeSides) *yaml.Node { return s.current }),
	}
}
