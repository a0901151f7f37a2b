package comments

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// item is the key of each item of a list.
const item = templates.AnyKey

// entry is a key or an item that is not commented out. The top of the file is an entry without a parent.
type entry struct {
	parent *entry
	key    string
	value  *yaml.Node
	// column counts from 0. For an item it is that of the dash.
	line, column int
}

func (e *entry) path(below ...string) (path []string) {
	for ; e.parent != nil; e = e.parent {
		path = append(path, e.key)
	}
	slices.Reverse(path)
	return append(path, below...)
}

// holdsText reports whether a line that looks like a comment is really a part of the entry's block scalar.
func (e *entry) holdsText(c comment) bool {
	return e.value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && c.margin > e.column
}

// isOpen reports whether an entry is left for users to fill with a mapping: it is {} or null.
func (e *entry) isOpen() bool {
	return e.parent != nil && yamlnode.IsEmpty(e.value) && !yamlnode.IsList(e.value)
}

// takesItems reports whether an entry may be a list. That includes {}, which many charts write for an empty list.
func (e *entry) takesItems() bool { return e.isOpen() || e.parent != nil && yamlnode.IsList(e.value) }

// outline lists an entry for the top of a text, followed by all its keys and items in order.
func outline(trees []*yamltext.Tree) []*entry {
	entries := []*entry{{value: yamlnode.NewMapping(), column: -1}}
	for _, tree := range trees {
		if root := tree.Original(); tree.Root != nil && len(root.Content) > 0 {
			linesAbove := tree.SpanOf(root).Line - root.Line
			entries = appendBelow(entries, &entry{value: root, column: -1}, linesAbove)
		}
	}
	return entries
}

func appendBelow(entries []*entry, parent *entry, linesAbove int) []*entry {
	n := parent.value
	if n.Style&yaml.FlowStyle != 0 {
		return entries
	}
	for i, value := range n.Content {
		e := &entry{parent: parent, key: item, value: value, line: linesAbove + value.Line, column: n.Column - 1}
		if yamlnode.IsMapping(n) {
			if i%2 == 0 {
				continue
			}
			key := n.Content[i-1]
			e.key = key.Value
			e.line = linesAbove + key.Line
			e.column = key.Column - 1
		}
		entries = appendBelow(append(entries, e), e, linesAbove)
	}
	return entries
}
