package plan

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/listkey"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/openapi"
)

// ChangedFields compares a judged object with its previous state.
func (p *Pairs) ChangedFields(s *check.Subject, e, previous *index.Entry) []finding.FieldChange {
	before, after := s.Sides()
	if after == nil {
		before, after = yamlnode.Copy(previous.Object().Node), yamlnode.Copy(s.Node)
		manifest.StripServerFields(before)
		manifest.StripServerFields(after)
	}
	if yamlnode.Equal(before, after) {
		return nil
	}
	c := comparer{masking: p.maskingOf(
		unit.State{Unit: previous.Unit(), Object: previous.Object(), Root: before},
		unit.State{Unit: e.Unit(), Object: s.Object, Root: after},
	)}
	c.compare("", before, after, s.Type.Schema())
	for i := range c.changes {
		// A copied secret may have become a key, or identify an item of a list.
		c.changes[i].Field = c.copies.Mask(c.changes[i].Field)
	}
	return c.changes
}

type comparer struct {
	masking
	changes []finding.FieldChange
}

func (c *comparer) compare(path string, before, after *yaml.Node, schema openapi.Schema) {
	keys := listkey.Of(schema)
	switch {
	case yamlnode.Equal(before, after):
	case bothAre(yamlnode.IsMapping, before, after):
		inBefore, inAfter := yamlnode.Lookup(before), yamlnode.Lookup(after)
		for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(yamlnode.Keys(before), yamlnode.Keys(after))))) {
			field, _ := schema.Field(key)
			c.compare(yamlnode.JoinPath(path, c.hider.Key(key)), inBefore(key), inAfter(key), field)
		}
	case keys != nil && (yamlnode.IsList(before) || before == nil) && (yamlnode.IsList(after) || after == nil):
		c.compareByKey(path, yamlnode.Items(before), yamlnode.Items(after), keys, schema.Element())
	case yamlnode.IsList(before) && yamlnode.IsList(after) && len(before.Content) == len(after.Content) && yamlnode.IsMapping(after.Content[0]):
		for i, item := range after.Content {
			c.compare(path+"["+strconv.Itoa(i)+"]", before.Content[i], item, schema.Element())
		}
	case schema.PatchStrategy() == "merge" && sameSet(yamlnode.Items(before), yamlnode.Items(after)):
	default:
		c.changes = append(c.changes, c.showChange(path, before, after))
	}
}

// bothAre treats an absent side as an empty one, so that each entry of a new map is a change of its own.
func bothAre(is func(*yaml.Node) bool, a, b *yaml.Node) bool {
	return is(a) && is(b) || a == nil && is(b) && isFlat(b) || b == nil && is(a) && isFlat(a)
}

func isFlat(n *yaml.Node) bool {
	return len(n.Content) > 0 && yamlnode.Get(n, "name") == nil && !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return child.Kind != yaml.ScalarNode })
}

func sameSet(a, b []*yaml.Node) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(item *yaml.Node) bool {
		return !slices.ContainsFunc(b, func(other *yaml.Node) bool { return yamlnode.Equal(item, other) })
	})
}

func (c *comparer) compareByKey(path string, before, after []*yaml.Node, keys listkey.Keys, element openapi.Schema) {
	// Where a key repeats, the second new item is paired with the second old one.
	waiting := map[string][]*yaml.Node{}
	for _, item := range before {
		identity := keys.Identify(item)
		waiting[identity] = append(waiting[identity], item)
	}
	var kept, was []*yaml.Node
	matched := map[*yaml.Node]bool{}
	for _, item := range after {
		identity := keys.Identify(item)
		if len(waiting[identity]) == 0 {
			c.changes = append(c.changes, finding.FieldChange{Field: path + "[" + identity + "]", New: c.show(item)})
			continue
		}
		old := waiting[identity][0]
		waiting[identity], matched[old] = waiting[identity][1:], true
		kept = append(kept, old)
		c.compare(path+"["+identity+"]", old, item, element)
	}
	for _, item := range before {
		if matched[item] {
			was = append(was, item)
		} else {
			c.changes = append(c.changes, finding.FieldChange{Field: path + "[" + keys.Identify(item) + "]", Old: c.show(item)})
		}
	}
	if orderMatters(path, kept) && !slices.Equal(was, kept) {
		c.changes = append(c.changes, finding.FieldChange{Field: path, Old: c.show(names(was)), New: c.show(names(kept))})
	}
}

// orderMatters holds for init containers, which run in turn, and for variables that expand those before them.
func orderMatters(path string, items []*yaml.Node) bool {
	expands := func(variable *yaml.Node) bool { return strings.Contains(yamlnode.TextAt(variable, "value"), "$(") }
	return strings.HasSuffix(path, ".initContainers") || strings.HasSuffix(path, ".env") && slices.ContainsFunc(items, expands)
}

func names(items []*yaml.Node) *yaml.Node {
	list := yamlnode.NewList()
	for _, item := range items {
		list.Content = append(list.Content, yamlnode.NewString(yamlnode.TextAt(item, "name")))
	}
	return list
}
