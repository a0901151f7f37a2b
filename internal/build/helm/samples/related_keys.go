package samples

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// exclusive lists groups of keys of which Kubernetes allows only one in a mapping.
var exclusive = [][]string{{"minAvailable", "maxUnavailable"}, {"exec", "httpGet", "tcpSocket", "grpc"}}

// excludes reports whether a mapping sets another key of the same exclusive group as a key.
func excludes(mapping *yaml.Node, key string) bool {
	isSet := func(other string) bool { return other != key && !isZero(yamlnode.Get(mapping, other)) }
	return slices.ContainsFunc(exclusive, func(keys []string) bool {
		return slices.Contains(keys, key) && slices.ContainsFunc(keys, isSet)
	})
}

// withoutConflicts keeps only the first of a mapping's keys that exclude each other. Examples often show them all.
func withoutConflicts(n *yaml.Node) *yaml.Node {
	if !yamlnode.IsMapping(n) {
		return n
	}
	kept := yamlnode.NewMapping()
	for key, value := range yamlnode.Entries(n) {
		if !excludes(kept, key) {
			yamlnode.Put(kept, key, value)
		}
	}
	return kept
}

// clashesWithDefault reports whether a value sets a key that one of the defaults excludes.
func (s *Set) clashesWithDefault(path []string, value *yaml.Node) bool {
	last := len(path) - 1
	fallback := s.DefaultAt(path)
	return excludes(s.DefaultAt(path[:last]), path[last]) ||
		slices.ContainsFunc(yamlnode.Keys(value), func(key string) bool { return excludes(fallback, key) })
}

// withRestOfExample completes a sample for a key of an empty mapping.
// The example for that mapping shows which other keys it needs.
func (s *Set) withRestOfExample(path []string, sample Sample) Sample {
	for size := 1; size < len(path) && !slices.Contains(path, Item); size++ {
		above := path[:size]
		if !s.isUnset(above) || s.comments().examples[reads.PathKey(above)] == nil {
			continue
		}
		examples := s.usable(above, s.fromComments(above))
		if len(examples) == 0 || !yamlnode.IsMapping(examples[0].Value) || !s.needsKeys(above) {
			continue
		}
		whole := withoutConflicts(merged(examples[0].Value, s.nest(above, path[size:], sample.Value)))
		sample.With = append(sample.With, Setting{Path: above, Value: whole})
		break
	}
	return sample
}

// needsKeys reports whether the templates need some key of a mapping, once the mapping is given.
func (s *Set) needsKeys(path []string) bool {
	return slices.ContainsFunc(s.keysAt(path), func(key string) bool { return s.isNeeded(below(path, key)) })
}
