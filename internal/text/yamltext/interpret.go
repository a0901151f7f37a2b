package yamltext

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// nodeWeight is what a node counts towards the size limit, besides its text.
const nodeWeight = 16

// extent is the size, depth and number of nodes of a subtree with its aliases expanded.
type extent struct{ size, depth, nodes int }

type interpreter struct {
	tree *Tree
	// anchors has each anchored node that has been left behind.
	anchors map[*yaml.Node]extent
	// aliased and aliasedNodes count the bytes and the nodes that aliases repeat.
	aliased, aliasedNodes int
	// reshaped says that Kubernetes sees another shape than was written.
	reshaped bool
	failed   bool

	mayHaveBareTag bool
}

// interpret returns the original tree as Kubernetes reads it, or nil if it cannot.
// Most documents need only their tags corrected, and are not copied.
func (t *Tree) interpret() *yaml.Node {
	reader := t.inspect()
	switch {
	case reader.failed:
		return nil
	case t.Document.multiplies(reader.aliased) && t.Document.Source.multipliesTooMuch():
		t.fail(OverLimit, t.index().skipBlank(0), overAliases, "")
		return nil
	case reader.reshaped:
		return expand(t.original, t.reportDuplicate)
	}
	return t.original
}

func (t *Tree) inspect() interpreter {
	reader := interpreter{tree: t, mayHaveBareTag: bytes.IndexByte(t.Document.Body(), '!') >= 0}
	reader.inspect(t.original, 1)
	return reader
}

func (r *interpreter) fail(kind FlawKind, at *yaml.Node, message, help string) {
	if !r.failed {
		r.failed = true
		r.tree.failAt(kind, at, message, help)
	}
}

func (r *interpreter) inspect(n *yaml.Node, level int) extent {
	whole := extent{size: nodeWeight + len(n.Value), nodes: 1}
	switch n.Kind {
	case yaml.AliasNode:
		return r.inspectAlias(n, level)
	case yaml.ScalarNode:
		if r.hasBareTag(n) {
			n.Tag, n.Style = yamlnode.StringTag, n.Style|yaml.TaggedStyle
		}
		n.Tag = tagOf(n)
		r.reshaped = r.reshaped || n.Tag == binaryTag
		if why := unreadable(n); why != "" {
			r.fail(BadSyntax, n, why, "put the value in quotes if it is text")
		}
	default:
		if level > MaxDepth {
			r.fail(OverLimit, n, overDepth, "")
		}
		for i := 0; i < len(n.Content) && !r.failed; i++ {
			if n.Kind == yaml.MappingNode && i%2 == 0 && isMerge(n.Content[i]) {
				r.inspectMerge(n.Content[i+1])
				continue
			}
			child := r.inspect(n.Content[i], level+1)
			whole = extent{whole.size + child.size, max(whole.depth, child.depth), whole.nodes + child.nodes}
		}
		whole.depth++
		if n.Kind == yaml.MappingNode && !r.failed {
			r.inspectKeys(n)
		} else {
			n.Tag = "" // a tag such as !!null must not make a collection pass for a scalar
		}
	}
	if n.Anchor != "" {
		if r.anchors == nil {
			r.anchors = map[*yaml.Node]extent{}
		}
		r.anchors[n] = whole
	}
	return whole
}

// hasBareTag finds a lone !, which makes a scalar a string. The parser keeps no trace of it.
func (r *interpreter) hasBareTag(n *yaml.Node) bool {
	if !r.mayHaveBareTag || n.Style&yaml.TaggedStyle != 0 {
		return false
	}
	index := r.tree.index()
	return bytes.HasPrefix(index.text[index.start(n):], []byte("!"))
}

func (r *interpreter) inspectAlias(alias *yaml.Node, level int) extent {
	target, finished := r.anchors[alias.Alias]
	r.aliased += target.size
	r.aliasedNodes += target.nodes
	r.reshaped = true
	switch {
	case !finished:
		r.fail(OverLimit, alias, "the alias is within its own anchor, so expanding it would pass the limit of 16 MiB", "remove the cycle")
	case r.aliased > MaxObject:
		r.fail(OverLimit, alias, overAlias, "")
	case level+target.depth-1 > MaxDepth:
		r.fail(OverLimit, alias, overDepth, "")
	}
	return target
}

func (r *interpreter) inspectMerge(value *yaml.Node) {
	r.reshaped = true
	for _, source := range mergeSources(value) {
		if !yamlnode.IsMapping(dealias(source)) {
			r.fail(BadSyntax, source, "<< takes a mapping or a list of mappings", "")
		}
	}
}

func (r *interpreter) inspectKeys(mapping *yaml.Node) {
	mapping.Tag = ""
	var seen map[string]bool
	if len(mapping.Content) > 2*yamlnode.FewKeys {
		seen = make(map[string]bool, len(mapping.Content)/2)
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := dealias(mapping.Content[i])
		switch {
		case key.Kind != yaml.ScalarNode || key.Tag == yamlnode.NullTag:
			r.fail(BadSyntax, mapping.Content[i], "a key must be a string, a number or a boolean", "")
		case key.Tag != yamlnode.StringTag:
			r.reshaped = true
		case seen != nil:
			r.reshaped = r.reshaped || seen[key.Value]
			seen[key.Value] = true
		default:
			r.reshaped = r.reshaped || yamlnode.IndexOf(mapping, key.Value) < i
		}
	}
}

func isMerge(key *yaml.Node) bool {
	return key.Tag == mergeTag && key.Value == "<<" && key.Anchor == ""
}

func dealias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// mergeSources lists what a << key merges. The first one wins.
func mergeSources(value *yaml.Node) []*yaml.Node {
	if yamlnode.IsList(value) {
		return value.Content
	}
	return []*yaml.Node{value}
}

func (t *Tree) reportDuplicate(first, second *yaml.Node, merged bool) {
	earlier := t.SpanOf(first)
	help := fmt.Sprintf("it is first set on line %d", earlier.Line)
	if merged {
		help = fmt.Sprintf("Kubernetes lets a later << override the key on line %d; put << first", earlier.Line)
	}
	t.failAt(DuplicateKey, second, fmt.Sprintf("duplicate key %q", first.Value), help)
	t.Flaws[len(t.Flaws)-1].First = earlier
}

// expand copies an original node with aliases, merges and keys resolved. Of two
// equal keys the later wins, and duplicate hears of it unless it is nil.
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
	locations, own := map[string]int{}, map[string]*yaml.Node{}
	put := func(key, value, originalKey *yaml.Node) {
		if first := own[key.Value]; first != nil && duplicate != nil {
			duplicate(first, originalKey, isMerge(originalKey))
		}
		if i, ok := locations[key.Value]; ok {
			expanded.Content[i], expanded.Content[i+1] = key, value
			return
		}
		locations[key.Value] = len(expanded.Content)
		expanded.Content = append(expanded.Content, key, value)
	}
	for i := 0; i < len(n.Content); i += 2 {
		originalKey, value := n.Content[i], n.Content[i+1]
		if !isMerge(originalKey) {
			key := yamlnode.NewString(keyText(originalKey))
			key.Style, key.Line, key.Column = originalKey.Style&^yaml.TaggedStyle, originalKey.Line, originalKey.Column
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
