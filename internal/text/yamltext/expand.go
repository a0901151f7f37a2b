package yamltext

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func (t *Tree) reportDuplicate(first, second *yaml.Node, merged bool) {
	earlier := t.SpanOf(first)
	help := fmt.Sprintf("it is first set on line %d", earlier.Line)
	if merged {
		help = fmt.Sprintf("Kubernetes lets a later << override the key on line %d; put << first", earlier.Line)
	}
	t.failAt(DuplicateKey, second, fmt.Sprintf("duplicate key %q", first.Value), help)
	t.Flaws[len(t.Flaws)-1].First = earlier
}

// expand copies an original node, with its aliases and merges resolved and its keys turned into strings.
// Of two equal keys the later wins. Such a pair is reported to duplicate, unless that is nil.
func expand(n *yaml.Node, duplicate func(first, second *yaml.Node, merged bool)) *yaml.Node {
	switch n.Kind {
	case yaml.AliasNode:
		target := expand(n.Alias, nil) // its duplicates are reported at the anchor
		target.Line, target.Column = n.Line, n.Column
		return target
	case yaml.ScalarNode:
		read := scalarOf(n)
		return &read
	}
	expanded := &yaml.Node{Kind: n.Kind, Style: n.Style &^ yaml.TaggedStyle, Line: n.Line, Column: n.Column}
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			expanded.Content = append(expanded.Content, expand(item, duplicate))
		}
		return expanded
	}
	indexes := map[string]int{}    // of each key in expanded.Content
	own := map[string]*yaml.Node{} // the keys that are not merged in
	put := func(key, value, originalKey *yaml.Node) {
		if first := own[key.Value]; first != nil && duplicate != nil {
			duplicate(first, originalKey, isMerge(originalKey))
		}
		if i, ok := indexes[key.Value]; ok {
			expanded.Content[i], expanded.Content[i+1] = key, value
			return
		}
		indexes[key.Value] = len(expanded.Content)
		expanded.Content = append(expanded.Content, key, value)
	}
	for i := 0; i < len(n.Content); i += 2 {
		originalKey, value := n.Content[i], n.Content[i+1]
		if !isMerge(originalKey) {
			key := yamlnode.NewString(keyText(originalKey))
			key.Style = originalKey.Style &^ yaml.TaggedStyle
			key.Line = originalKey.Line
			key.Column = originalKey.Column
			put(key, expand(value, duplicate), originalKey)
			own[key.Value] = key
			continue
		}
		merged := map[string]bool{}
		for _, source := range mergeSources(value) {
			entries := expand(source, duplicate).Content
			for j := 0; j < len(entries); j += 2 {
				if key := entries[j]; !merged[key.Value] {
					merged[key.Value] = true
					put(key, entries[j+1], originalKey)
				}
			}
		}
	}
	return expanded
}
