// Package group sorts items into groups without losing their order.
package group

// By makes a group of the items that share a key. The groups are in the order of their first items.
func By[Items ~[]Item, Item any, Key comparable](items Items, keyOf func(Item) Key) (groups []Items) {
	indices := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, known := indices[key]; !known {
			indices[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indices[key]] = append(groups[indices[key]], item)
	}
	return groups
}
