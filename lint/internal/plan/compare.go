package plan

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/listkey"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/lifecycle"
	"github.com/slipway-krm/slipway/openapi"
)

// Difference is how an object differs from its previous state.
type Difference struct {
	// Fields and Outline become the fields of the same names in the object's finding.Change.
	Fields, Outline []finding.FieldChange
	// HasIgnored means that the object also differs in fields that its controller does not update.
	HasIgnored bool
}

// IsNone reports whether the two states are the same to the server.
func (d Difference) IsNone() bool { return len(d.Fields) == 0 && !d.HasIgnored }

// Compare returns the difference between an object that has been judged and its previous state.
func (p *Pairs) Compare(s *check.Subject, e, previous *index.Entry) Difference {
	before, after := s.ComparedStates()
	if after == nil {
		before = yamlnode.Copy(previous.Object().Node)
		after = yamlnode.Copy(s.Node)
		manifest.StripServerFields(before)
		manifest.StripServerFields(after)
	}
	if yamlnode.Equal(before, after) {
		return Difference{}
	}
	c := comparer{masking: p.maskingOf(
		unit.ObjectState{Unit: previous.Unit(), Object: previous.Object(), Root: before},
		unit.ObjectState{Unit: e.Unit(), Object: s.Object, Root: after},
	)}
	c.ignored = nodesAt(lifecycle.Of(e.Unit()).IgnoredFields(s.Object), before, after)
	c.compare("", before, after, s.Type.Schema())
	difference := Difference{Fields: c.take(), HasIgnored: c.hasIgnored}
	if s.GroupKind() == manifest.CRDKind && len(difference.Fields) > 0 {
		c.outlineCRD(before, after, s.Type.Schema())
		difference.Outline = c.take()
	}
	return difference
}

// nodesAt returns the nodes that some JSON pointers lead to in any of the trees.
func nodesAt(pointers []string, roots ...*yaml.Node) sets.Set[*yaml.Node] {
	nodes := sets.New[*yaml.Node]()
	for _, pointer := range pointers {
		for _, root := range roots {
			nodes.Insert(followPointer(root, pointer))
		}
	}
	return nodes.Delete(nil)
}

func followPointer(n *yaml.Node, pointer string) *yaml.Node {
	for _, token := range strings.Split(pointer, "/")[1:] {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(yamlnode.Items(n)) {
			n = n.Content[i]
		} else {
			n = yamlnode.Get(n, yamlnode.UnescapePointer(token))
		}
	}
	return n
}

// comparer collects the field changes between two trees.
type comparer struct {
	masking
	changes []finding.FieldChange
	// ignored contains the nodes, of either tree, that the controller does not update.
	ignored    sets.Set[*yaml.Node]
	hasIgnored bool
}

// take returns the changes so far, and resets the list.
func (c *comparer) take() []finding.FieldChange {
	taken := c.changes
	c.changes = nil
	for i := range taken {
		// A copied secret may have become a key, or identify an item of a list.
		taken[i].Field = c.copies.Mask(taken[i].Field)
	}
	return taken
}

func (c *comparer) compare(path string, before, after *yaml.Node, schema openapi.Schema) {
	keys := listkey.Of(schema)
	switch {
	case yamlnode.Equal(before, after):
	case c.ignored.HasAny(before, after):
		c.hasIgnored = true
	case bothAre(yamlnode.IsMapping, before, after):
		inBefore, inAfter := yamlnode.Lookup(before), yamlnode.Lookup(after)
		for _, key := range unionOfKeys(before, after) {
			field, _ := schema.Field(key)
			c.compare(yamlnode.JoinPath(path, c.hider.Key(key)), inBefore(key), inAfter(key), field)
		}
	case keys != nil && (yamlnode.IsList(before) || before == nil) && (yamlnode.IsList(after) || after == nil):
		c.compareByKey(path, yamlnode.Items(before), yamlnode.Items(after), keys, schema.Element())
	case areParallelLists(before, after):
		for i, item := range after.Content {
			c.compare(path+"["+strconv.Itoa(i)+"]", before.Content[i], item, schema.Element())
		}
	case schema.PatchStrategy() == "merge" && sameSet(yamlnode.Items(before), yamlnode.Items(after)):
	default:
		c.changes = append(c.changes, c.showChange(path, before, after))
	}
}

// areParallelLists reports whether two lists of mappings have the same length, so that items can be paired by index.
func areParallelLists(a, b *yaml.Node) bool {
	return yamlnode.IsList(a) && yamlnode.IsList(b) &&
		len(a.Content) == len(b.Content) && yamlnode.IsMapping(b.Content[0])
}

// unionOfKeys lists the keys of two mappings, sorted and without repeats.
func unionOfKeys(a, b *yaml.Node) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(yamlnode.Keys(a), yamlnode.Keys(b)))))
}

// bothAre reports whether both sides pass a test. An absent side counts as an empty one if the other is flat,
// so that each entry of a new map is a change of its own.
func bothAre(is func(*yaml.Node) bool, a, b *yaml.Node) bool {
	return is(a) && is(b) || a == nil && is(b) && isFlat(b) || b == nil && is(a) && isFlat(a)
}

// isFlat reports whether a node is like a map of labels: it has only scalars, and no name.
func isFlat(n *yaml.Node) bool {
	isNested := func(child *yaml.Node) bool { return child.Kind != yaml.ScalarNode }
	return len(n.Content) > 0 && yamlnode.Get(n, "name") == nil && !slices.ContainsFunc(n.Content, isNested)
}

func sameSet(a, b []*yaml.Node) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(item *yaml.Node) bool {
		return !slices.ContainsFunc(b, func(other *yaml.Node) bool { return yamlnode.Equal(item, other) })
	})
}

// compareByKey compares two lists whose items are identified by keys, such as containers by their names.
func (c *comparer) compareByKey(path string, before, after []*yaml.Node, keys listkey.Keys, element openapi.Schema) {
	// Where a key repeats, the second new item is paired with the second old one.
	waiting := map[string][]*yaml.Node{}
	for _, item := range before {
		identity := keys.Identify(item)
		waiting[identity] = append(waiting[identity], item)
	}
	var newOrder, oldOrder []*yaml.Node // the old items that are kept, in either order
	matched := map[*yaml.Node]bool{}
	for _, item := range after {
		identity := keys.Identify(item)
		if len(waiting[identity]) == 0 {
			c.changes = append(c.changes, finding.FieldChange{Field: path + "[" + identity + "]", New: c.show(item)})
			continue
		}
		old := waiting[identity][0]
		waiting[identity] = waiting[identity][1:]
		matched[old] = true
		newOrder = append(newOrder, old)
		c.compare(path+"["+identity+"]", old, item, element)
	}
	for _, item := range before {
		if matched[item] {
			oldOrder = append(oldOrder, item)
		} else {
			deletion := finding.FieldChange{Field: path + "[" + keys.Identify(item) + "]", Old: c.show(item)}
			c.changes = append(c.changes, deletion)
		}
	}
	if orderMatters(path, newOrder) && !slices.Equal(oldOrder, newOrder) {
		reordering := finding.FieldChange{Field: path, Old: c.show(names(oldOrder)), New: c.show(names(newOrder))}
		c.changes = append(c.changes, reordering)
	}
}

// orderMatters is true for init containers, which run one by one, and for variables that expand earlier ones.
func orderMatters(path string, items []*yaml.Node) bool {
	expands := func(variable *yaml.Node) bool { return strings.Contains(yamlnode.TextAt(variable, "value"), "$(") }
	return strings.HasSuffix(path, ".initContainers") ||
		strings.HasSuffix(path, ".env") && slices.ContainsFunc(items, expands)
}

func names(items []*yaml.Node) *yaml.Node {
	list := yamlnode.NewList()
	for _, item := range items {
		list.Content = append(list.Content, yamlnode.NewString(yamlnode.TextAt(item, "name")))
	}
	return list
}
