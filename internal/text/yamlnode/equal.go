package yamlnode

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Equal reports whether two nodes mean the same, whatever their style and key order.
func Equal(a, b *yaml.Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Kind != b.Kind || len(a.Content) != len(b.Content):
		return false
	case a.Kind == yaml.SequenceNode:
		return slices.EqualFunc(a.Content, b.Content, Equal)
	case a.Kind == yaml.MappingNode:
		return equalMappings(a, b)
	case a.Tag == StringTag || b.Tag == StringTag:
		return a.Tag == b.Tag && a.Value == b.Value
	}
	if a.Tag == b.Tag && a.Value == b.Value {
		return true
	}
	return string(AppendJSON(nil, a)) == string(AppendJSON(nil, b)) // such as 0x10 and 16
}

func equalMappings(a, b *yaml.Node) bool {
	var inB func(string) *yaml.Node
	for i := 0; i < len(a.Content); i += 2 {
		other := b.Content[i+1]
		if key := a.Content[i].Value; key != b.Content[i].Value {
			if inB == nil {
				inB = Lookup(b)
			}
			other = inB(key)
		}
		if !Equal(a.Content[i+1], other) {
			return false
		}
	}
	return true
}
