package samples

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// maxShapeDepth bounds how far below the defaults a shape may be, since schemas and helpers may refer to themselves.
const maxShapeDepth = 5

// fromShape makes up values from only the shape that the templates and the schema expect.
func (s *Set) fromShape(path []string) []Sample {
	if len(path) > maxShapeDepth && s.DefaultAt(path[:len(path)-maxShapeDepth]) == nil {
		return nil
	}
	switch f, u := s.formAt(path), s.usageAt(path); {
	case f == mapping && len(s.keysAt(path)) > 0:
		return samplesOf(MadeUp, s.mappings(path)...)
	case f == mapping && u.hasItems:
		return s.wrapItems(path, func(item *yaml.Node) *yaml.Node { return yamlnode.MappingOf(idOf(path), item) })
	case f == mapping && u.has(reads.Encoded) && u.takesAnyText():
		return samplesOf(MadeUp, yamlnode.MappingOf(idOf(path), yamlnode.NewString("live")))
	case f == list && u.isGivenTo("join") && len(s.usageAt(below(path, Item)).keys) == 0:
		first := yamlnode.NewString(idOf(path))
		second := yamlnode.NewString(idOf(path) + "-2")
		return samplesOf(MadeUp, yamlnode.NewList(first), yamlnode.NewList(first, second))
	case f == list:
		return s.wrapItems(path, func(item *yaml.Node) *yaml.Node { return yamlnode.NewList(item) })
	case f == scalar || f == unknown:
		return samplesOf(MadeUp, s.scalars(path)...)
	}
	return nil
}

func (s *Set) wrapItems(path []string, wrap func(*yaml.Node) *yaml.Node) (samples []Sample) {
	for _, item := range s.valuesAt(below(path, Item)) {
		if item.Basis != Comment && item.Basis != CI { // these are already sampled with their whole collections
			samples = append(samples, samplesOf(MadeUp, wrap(item.Value))...)
		}
	}
	return samples
}

// keysAt lists the keys below a path that the templates name or the schema requires, sorted.
func (s *Set) keysAt(path []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.usageAt(path).keys, s.requiredAt(path)))))
}

// mappings makes a mapping of the keys that are needed, and then one more for each optional key.
// Optional keys are never combined, since two of them may exclude each other.
func (s *Set) mappings(path []string) (mappings []*yaml.Node) {
	least := yamlnode.NewMapping()
	var optional []string
	for _, key := range s.keysAt(path) {
		inner := below(path, key)
		if !s.isNeeded(inner) && !isIdentifying(key) && key != "enabled" {
			optional = append(optional, key)
		} else if value := s.bestAt(inner); value != nil {
			yamlnode.Put(least, key, value)
		} else if s.isNeeded(inner) {
			return nil
		}
	}
	if !yamlnode.IsEmpty(least) {
		mappings = append(mappings, least)
	}
	for _, key := range optional {
		if len(mappings) == maxSamples {
			break
		}
		if value := s.bestAt(below(path, key)); value != nil {
			mappings = append(mappings, yamlnode.Put(firstOf(least, len(least.Content)), key, value))
		}
	}
	return mappings
}

// bestAt returns the best value for a key of a made-up mapping, or nil. A key named enabled is always true.
func (s *Set) bestAt(path []string) *yaml.Node {
	if path[len(path)-1] == "enabled" {
		return yamlnode.FromValue(true)
	}
	if samples := s.valuesAt(path); len(samples) > 0 {
		return samples[0].Value
	}
	if !s.isUnset(path) {
		return s.usableDefault(path)
	}
	return nil
}

var switchName = lazy.Regexp(`^(?:enabled?|disabled?|create|use|is|allow|skip|automount|honor|insecure)(?:[A-Z_]|$)|` +
	`^(?:readOnly|optional)$|(?:Enabled|Disabled)$`)

// scalars makes up both values of a boolean, a small number, or a plain word where any would do.
func (s *Set) scalars(path []string) []*yaml.Node {
	u := s.usageAt(path)
	fallback := s.DefaultAt(path)
	types := s.typesAt(path)
	isSwitch := switchName().MatchString(path[len(path)-1]) && len(types) == 0 && yamlnode.IsNull(fallback)
	if isSwitch || slices.Contains(types, "boolean") {
		return []*yaml.Node{yamlnode.FromValue(true), yamlnode.FromValue(false)}
	}
	isNumber := fallback != nil && fallback.Tag == yamlnode.IntTag
	if isNumber || slices.Contains(types, "integer") || slices.Contains(types, "number") {
		return []*yaml.Node{yamlnode.NewInt(2)}
	}
	isText := yamlnode.IsNull(fallback) || fallback.Tag == yamlnode.StringTag
	if isText && (u.has(reads.Required) || u.takesAnyText() && !u.has(reads.Encoded)) {
		return []*yaml.Node{yamlnode.NewString(idOf(path))}
	}
	return nil
}

// firstOf returns a collection with the first entries or items of another. It shares their nodes.
func firstOf(n *yaml.Node, count int) *yaml.Node {
	if yamlnode.IsMapping(n) {
		count *= 2
	}
	part := *n
	part.Content = slices.Clip(n.Content[:min(count, len(n.Content))])
	return &part
}

// membersOf lists a list's items, or a mapping's values.
func membersOf(n *yaml.Node) []*yaml.Node {
	members := yamlnode.Items(n)
	for _, value := range yamlnode.Entries(n) {
		members = append(members, value)
	}
	return members
}
