package comments

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// gap is the space between two entries that a comment is in. after is nil at the end of the file.
type gap struct {
	before, after *entry
	// touchesBefore and touchesAfter say that nothing, such as an empty line, separates the comment from that entry.
	touchesBefore, touchesAfter bool
}

// ownerOf finds the entry that a snippet belongs to, or nil.
// The snippet is either a whole value for the entry, or some keys that could each be added to its mapping.
func (r *reader) ownerOf(first comment, isAnnounced bool, value *yaml.Node, g gap) (owner *entry, isWhole bool) {
	if yamlnode.IsList(value) {
		return g.listOf(first), true
	}
	key := value.Content[0].Value
	around := g.mappingAround(first)
	isSibling := around != nil && r.has(around, key)
	switch {
	case g.isIndented(first) && g.before.isOpen() && key != g.before.key:
		return g.before, true
	case g.touchesAfter && key == g.after.key:
		return g.after.parent, false
	case key == g.before.key && !isSibling:
		return g.before.parent, false
	case isSibling:
		return around, false
	}
	for e := around; e != nil && e.parent != nil; e = e.parent {
		if e.key == key { // the example repeats the path to its key
			return e.parent, false
		}
	}
	describesNext := g.touchesAfter && first.margin <= g.after.column
	switch {
	case g.touchesBefore && g.before.isOpen() && (around == g.before.parent || first.indent() > g.before.column):
		return g.before, true
	case describesNext && g.after.isOpen() && (isAnnounced || first.indent() > g.after.column):
		return g.after, true
	case around == nil || first.indent() > around.value.Column:
		return nil, false
	}
	return around, false
}

// has reports whether a key is known to belong in an entry's mapping.
func (r *reader) has(e *entry, key string) bool {
	return r.keys.IndexOf(e.value, key) >= 0 || r.isNamed(slices.Concat(r.base, e.path(key)))
}

// isIndented reports whether a comment's # is further right than the entry before it.
func (g gap) isIndented(c comment) bool { return c.margin > g.before.column }

// mappingAround finds the mapping that a comment would be in without its #. Its indentation may be off by one.
func (g gap) mappingAround(c comment) *entry {
	indent := c.indent()
	if g.after != nil && g.after.key != item && indent < g.after.column {
		return g.after.parent
	}
	if g.after != nil && g.after.parent == g.before && g.after.key != item {
		return g.before
	}
	for e := g.before; e.parent != nil; e = e.parent {
		if e.key != item && e.column <= indent+1 {
			return e.parent
		}
	}
	if g.before.parent == nil {
		return g.before
	}
	return nil
}

// listOf finds the entry that a snippet of list items belongs to, or nil.
func (g gap) listOf(c comment) *entry {
	before := g.before
	for before.parent != nil && (before.key == item || before.column > c.indent()+1) {
		before = before.parent
	}
	switch {
	case before.takesItems() && (g.touchesBefore || c.margin > before.column):
		return before
	case g.touchesAfter && g.after.key == item:
		return g.after.parent
	case g.touchesAfter && g.after.takesItems():
		return g.after
	case yamlnode.IsList(before.value) && before.parent != nil && !g.touchesAfter:
		return before
	}
	return nil
}
