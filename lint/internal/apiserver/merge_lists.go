package apiserver

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Upstream's strategic merge takes time with the square of a list's length. So a long
// list is merged beforehand, by the same code, in batches of so many items.
const listBatch = 32

// threeWays is one field as it was last applied, as the manifest has it, and as it is stored.
type threeWays struct{ original, modified, current *yaml.Node }

func (t threeWays) get(key string) threeWays {
	return threeWays{yamlnode.Get(t.original, key), yamlnode.Get(t.modified, key), yamlnode.Get(t.current, key)}
}

// strategicMerge gives the JSON that kubectl's patch makes of the stored mapping.
func (t threeWays) strategicMerge(schema strategicpatch.LookupPatchMeta) ([]byte, error) {
	current := yamlnode.AppendJSON(nil, t.current)
	patch, err := strategicpatch.CreateThreeWayMergePatch(yamlnode.AppendJSON(nil, t.original), yamlnode.AppendJSON(nil, t.modified), current, schema, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, schema)
}

// mergeLongLists puts each long list's result into current, and takes it out of the other two, so that the patch leaves it alone.
func (t threeWays) mergeLongLists(schema strategicpatch.LookupPatchMeta) {
	for _, key := range yamlnode.Keys(t.modified) {
		if len(yamlnode.Get(t.modified, key).Content) == 0 {
			continue
		}
		switch field := t.get(key); {
		case yamlnode.IsMapping(field.modified) && yamlnode.IsMapping(field.current):
			if inner, _, err := schema.LookupPatchMetadataForStruct(key); err == nil && hasLongList(field.modified, field.current) {
				field.mergeLongLists(inner)
			}
		case yamlnode.IsList(field.modified) && yamlnode.IsList(field.current):
			t.mergeList(key, schema)
		}
	}
}

func hasLongList(nodes ...*yaml.Node) bool {
	return slices.ContainsFunc(nodes, func(n *yaml.Node) bool { return len(yamlnode.Items(n)) > listBatch || hasLongList(n.Content...) })
}

func (t threeWays) mergeList(key string, schema strategicpatch.LookupPatchMeta) {
	list := t.get(key)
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
			return // the merge of the whole object meets the same error
		}
		merged = append(merged, yamlnode.Items(yamlnode.FromValue(result[key]))...)
	}
	list.current.Content = merged
	yamlnode.Delete(t.original, key)
	yamlnode.Delete(t.modified, key)
}

// pairItems finds the manifest's items in the other two lists. It gives none if a key is absent or repeated.
// The lists are regular if no item is only stored, so that the result has the manifest's items in their order.
func (t threeWays) pairItems(mergeKey string) (items []threeWays, regular bool) {
	var byKey [3]map[string]*yaml.Node
	for i, list := range []*yaml.Node{t.original, t.modified, t.current} {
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
	for _, item := range t.modified.Content {
		key := yamlnode.TextAt(item, mergeKey)
		items = append(items, threeWays{original[key], item, current[key]})
	}
	for key := range current {
		if original[key] == nil && modified[key] == nil {
			return items, false
		}
	}
	return items, true
}

// batchOf makes three mappings, each of which has only a list of some items.
func batchOf(key string, items []threeWays) threeWays {
	side := func(of func(threeWays) *yaml.Node) *yaml.Node {
		mapping, list := yamlnode.NewMapping(), yamlnode.NewList()
		for _, item := range items {
			if n := of(item); n != nil {
				list.Content = append(list.Content, n)
			}
		}
		yamlnode.Set(mapping, key, list)
		return mapping
	}
	return threeWays{
		original: side(func(t threeWays) *yaml.Node { return t.original }),
		modified: side(func(t threeWays) *yaml.Node { return t.modified }),
		current:  side(func(t threeWays) *yaml.Node { return t.current }),
	}
}
