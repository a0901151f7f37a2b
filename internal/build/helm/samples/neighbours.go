package samples

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// exclusive has the keys of which Kubernetes allows only one in a mapping.
var exclusive = [][]string{{"minAvailable", "maxUnavailable"}, {"exec", "httpGet", "tcpSocket", "grpc"}}

// hasRival reports whether a mapping sets a key that excludes another.
func hasRival(mapping *yaml.Node, key string) bool {
	isSet := func(other string) bool { return other != key && !isNothing(yamlnode.Get(mapping, other)) }
	return slices.ContainsFunc(exclusive, func(keys []string) bool {
		return slices.Contains(keys, key) && slices.ContainsFunc(keys, isSet)
	})
}

// withoutRivals keeps the first of a mapping's keys that exclude each other. An example often shows them all.
func withoutRivals(n *yaml.Node) *yaml.Node {
	if !yamlnode.IsMapping(n) {
		return n
	}
	kept := yamlnode.NewMapping()
	for key, value := range yamlnode.Entries(n) {
		if !hasRival(kept, key) {
			yamlnode.Put(kept, key, value)
		}
	}
	return kept
}

// clashesWithDefault reports whether a value sets a key that one of the defaults excludes.
func (s *Set) clashesWithDefault(path []string, value *yaml.Node) bool {
	last, fallback := len(path)-1, s.DefaultAt(path)
	return hasRival(s.DefaultAt(path[:last]), path[last]) ||
		slices.ContainsFunc(yamlnode.Keys(value), func(key string) bool { return hasRival(fallback, key) })
}

// withRestOfExample completes a sample for a key of an empty mapping. That mapping's example shows what else it needs.
func (s *Set) withRestOfExample(path []string, sample Sample) Sample {
	for size := 1; size < len(path) && !slices.Contains(path, Item); size++ {
		above := path[:size]
		if !s.isUnset(above) || s.given().examples[reads.PathKey(above)] == nil {
			continue
		}
		examples := s.sensible(above, s.fromComments(above))
		if len(examples) == 0 || !yamlnode.IsMapping(examples[0].Value) || !s.countsOnKeys(above) {
			continue
		}
		whole := withoutRivals(merged(examples[0].Value, s.nest(above, path[size:], sample.Value)))
		sample.With = append(sample.With, Setting{Path: above, Value: whole})
		break
	}
	return sample
}

// countsOnKeys reports whether the templates need some key of a mapping, once that is given.
func (s *Set) countsOnKeys(path []string) bool {
	return slices.ContainsFunc(s.keysAt(path), func(key string) bool { return s.isNeeded(below(path, key)) })
}
