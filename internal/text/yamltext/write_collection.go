package yamltext

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// entryChanges lists the entries that an original collection loses and gains, by their indexes.
type entryChanges struct {
	removed map[int]bool
	// added contains the new entries that follow each original entry. Those under -1 come first.
	added map[int][]entry
}

func (c *entryChanges) remove(i int) {
	if c.removed == nil {
		c.removed = map[int]bool{}
	}
	c.removed[i] = true
}

func (c *entryChanges) add(after int, e entry) {
	if c.added == nil {
		c.added = map[int][]entry{}
	}
	c.added[after] = append(c.added[after], e)
}

// updateCollection edits a collection in place. If it is better replaced, it reports false and edits nothing.
func (w *writer) updateCollection(original, wanted *yaml.Node, at container) bool {
	if len(original.Content) == 0 {
		return len(wanted.Content) == 0
	}
	inside := container{parent: original, inFlow: at.inFlow || original.Style&yaml.FlowStyle != 0}
	if inside.inFlow && yamlnode.IsMapping(original) && !w.json {
		defer func(outer layout) { w.layout = outer }(w.layout)
		w.layout = w.within(w.textIndex, original)
	}
	before := len(w.edits)
	count := len(original.Content)
	var changes entryChanges
	if yamlnode.IsMapping(original) {
		changes = w.matchKeys(original, wanted, inside)
		count /= 2
	} else {
		changes = w.matchItems(original, wanted, inside)
	}
	replacesAll := len(changes.removed) == count && (inside.inFlow || changes.added == nil)
	switch {
	case changes.removed == nil && changes.added == nil:
	case replacesAll, inside.inFlow && !w.isBracketed(original):
		w.edits = w.edits[:before]
		yamlnode.Each(original, func(n *yaml.Node) { delete(w.anchors, n) })
		return false
	case inside.inFlow:
		w.reshapeFlow(w.entryRanges(original), changes)
	default:
		w.reshapeBlock(original, changes)
	}
	return true
}

// matchKeys edits the values of the keys that stay, and returns the entries to remove and to add.
func (w *writer) matchKeys(original, wanted *yaml.Node, inside container) (changes entryChanges) {
	if sameKeys(original, wanted) {
		for i := 0; i < len(original.Content); i += 2 {
			inside.key = original.Content[i]
			w.sync(original.Content[i+1], wanted.Content[i+1], inside)
		}
		return changes
	}
	valueOf := yamlnode.Lookup(wanted)
	own := map[string]int{}              // the entry of each key that stays
	inherited := map[string]*yaml.Node{} // the values that << entries bring
	lastMerge := -1
	mayInherit := func(key string) bool {
		_, isOwn := own[key] // a << would override a key above it
		return valueOf(key) != nil && !isOwn
	}
	entries := entriesOf(original)
	winners := lastSetters(entries)
	overridden := map[string]int{}
	for i, e := range entries {
		inside.key = e.key
		if isMerge(e.key) {
			if w.keepMerge(e.value, inside, mayInherit, inherited) {
				lastMerge = i
			} else {
				changes.remove(i)
			}
			continue
		}
		key := keyText(e.key)
		value := valueOf(key)
		switch {
		case value == nil:
			changes.remove(i)
			continue
		case winners[key] == i:
			own[key] = i
		default:
			// Kubernetes reads only the last of two equal keys, so the first keeps its value.
			overridden[key] = i
			value = expand(e.value, nil)
		}
		if e.key.Anchor != "" {
			w.anchors[e.key] = expand(e.key, nil)
		}
		w.sync(e.value, value, inside)
	}
	previous := lastMerge
	for _, e := range entriesOf(wanted) {
		if i, ok := own[e.key.Value]; ok {
			previous = i
		} else if !yamlnode.Equal(inherited[e.key.Value], e.value) {
			after := max(previous, lastMerge) // a key overrides a merged key only if it comes after <<
			if i, ok := overridden[e.key.Value]; ok {
				after = max(after, i)
			}
			changes.add(after, e)
		}
	}
	return changes
}

// lastSetters maps each key of an original mapping to the entry that decides its value. A << overrides earlier keys.
func lastSetters(entries []entry) map[string]int {
	setters := make(map[string]int, len(entries))
	for i, e := range entries {
		if !isMerge(e.key) {
			setters[keyText(e.key)] = i
			continue
		}
		for _, source := range mergeSources(e.value) {
			for key := range yamlnode.Entries(expand(source, nil)) {
				setters[key] = i
			}
		}
	}
	return setters
}

func sameKeys(original, wanted *yaml.Node) bool {
	same := len(original.Content) == len(wanted.Content)
	for i := 0; same && i < len(original.Content); i += 2 {
		key := original.Content[i]
		same = key.Tag == yamlnode.StringTag && key.Anchor == "" && key.Value == wanted.Content[i].Value
	}
	return same
}

// keepMerge reports whether a << entry can stay: its anchors must still exist, and must bring
// no unwanted key. If so, it adds the values that they bring to inherited.
func (w *writer) keepMerge(
	value *yaml.Node, at container, mayInherit func(key string) bool, inherited map[string]*yaml.Node,
) bool {
	isUnwanted := func(key string) bool { return !mayInherit(key) }
	var sources []*yaml.Node
	for _, source := range mergeSources(value) {
		current := w.anchors[source.Alias]
		if source.Kind != yaml.AliasNode {
			current = expand(source, nil)
		}
		if !yamlnode.IsMapping(current) || slices.ContainsFunc(yamlnode.Keys(current), isUnwanted) {
			return false
		}
		sources = append(sources, current)
	}
	if yamlnode.IsList(value) {
		w.sync(value, positioned(value, sources), at)
	} else {
		w.sync(value, sources[0], at)
	}
	for _, source := range slices.Backward(sources) {
		for key, value := range yamlnode.Entries(source) {
			inherited[key] = value
		}
	}
	return true
}

// positioned makes a list of items that have the positions of original's items, so that matchItems pairs them.
func positioned(original *yaml.Node, items []*yaml.Node) *yaml.Node {
	list := yamlnode.NewList()
	for i, item := range items {
		moved := *item
		moved.Line = original.Content[i].Line
		moved.Column = original.Content[i].Column
		list.Content = append(list.Content, &moved)
	}
	return list
}

// matchItems is matchKeys for a list. It pairs items by the position that they were read from.
func (w *writer) matchItems(original, wanted *yaml.Node, inside container) (changes entryChanges) {
	samePosition := func(a, b *yaml.Node) bool { return a.Line == b.Line && a.Column == b.Column }
	if slices.EqualFunc(original.Content, wanted.Content, samePosition) {
		for i, item := range original.Content {
			inside.index = i
			w.sync(item, wanted.Content[i], inside)
		}
		return changes
	}
	indices := make(map[yamlnode.Position]int, len(original.Content))
	for i, item := range original.Content {
		indices[yamlnode.PositionOf(item)] = i
	}
	origins := make([]int, len(wanted.Content)) // each wanted item's index in original, or -1 for a new item
	kept := map[int]bool{}
	for i, item := range wanted.Content {
		origin, ok := indices[yamlnode.PositionOf(item)]
		origins[i] = -1
		if ok && !kept[origin] {
			origins[i] = origin
			kept[origin] = true
		}
	}
	// The items that stay fill the slots of the text in their new order.
	var slots []int
	for i := range original.Content {
		if kept[i] {
			slots = append(slots, i)
		} else {
			changes.remove(i)
		}
	}
	ranges := w.entryRanges(original)
	previous := -1
	if !inside.inFlow {
		ranges = w.withComments(ranges)
	}
	for i, item := range wanted.Content {
		if origins[i] < 0 {
			changes.add(previous, entry{value: item})
			continue
		}
		previous = slots[0]
		slots = slots[1:]
		before := len(w.edits)
		inside.index = origins[i]
		w.sync(original.Content[origins[i]], item, inside)
		if origins[i] != previous {
			w.move(ranges[origins[i]], ranges[previous], before)
		}
	}
	return changes
}
