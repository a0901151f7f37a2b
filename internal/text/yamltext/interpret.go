package yamltext

import (
	"bytes"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// nodeWeight is what a node counts towards the size limit, besides its text.
const nodeWeight = 16

// extent is the size, depth and number of nodes of a subtree with its aliases expanded.
type extent struct{ size, depth, nodes int }

// interpreter walks an original tree. It corrects the tags, and checks the keys and the limits.
type interpreter struct {
	tree *Tree
	// anchors contains the extent of each anchored node that has been walked to its end.
	anchors map[*yaml.Node]extent
	// aliased and aliasedNodes count the bytes and the nodes that aliases repeat.
	aliased, aliasedNodes int
	// reshaped is set if Kubernetes sees another shape than was written, so that the tree must be expanded.
	reshaped bool
	failed   bool

	mayHaveBareTag bool
}

// interpret returns the original tree as Kubernetes reads it, or nil if it cannot.
// Most documents need only their tags corrected, and are not copied.
func (t *Tree) interpret() *yaml.Node {
	in := t.inspect()
	switch {
	case in.failed:
		return nil
	case t.Document.expandsHugely(in.aliased) && t.Document.Source.exceedsAliasLimit():
		t.fail(OverLimit, t.index().skipBlank(0), overAliases, "")
		return nil
	case in.reshaped:
		return expand(t.original, t.reportDuplicate)
	}
	return t.original
}

func (t *Tree) inspect() interpreter {
	in := interpreter{tree: t, mayHaveBareTag: bytes.IndexByte(t.Document.Body(), '!') >= 0}
	in.inspect(t.original, 1)
	return in
}

func (in *interpreter) fail(kind FlawKind, at *yaml.Node, message, help string) {
	if !in.failed {
		in.failed = true
		in.tree.failAt(kind, at, message, help)
	}
}

func (in *interpreter) inspect(n *yaml.Node, level int) extent {
	whole := extent{size: nodeWeight + len(n.Value), nodes: 1}
	switch n.Kind {
	case yaml.AliasNode:
		return in.inspectAlias(n, level)
	case yaml.ScalarNode:
		if in.hasBareTag(n) {
			n.Tag = yamlnode.StringTag
			n.Style |= yaml.TaggedStyle
		}
		n.Tag = tagOf(n)
		in.reshaped = in.reshaped || n.Tag == binaryTag
		if why := whyNotJSON(n); why != "" {
			in.fail(BadSyntax, n, why, "put the value in quotes if it is text")
		}
	default:
		if level > MaxDepth {
			in.fail(OverLimit, n, overDepth, "")
		}
		for i := 0; i < len(n.Content) && !in.failed; i++ {
			if n.Kind == yaml.MappingNode && i%2 == 0 && isMerge(n.Content[i]) {
				in.inspectMerge(n.Content[i+1])
				continue
			}
			child := in.inspect(n.Content[i], level+1)
			whole.size += child.size
			whole.nodes += child.nodes
			whole.depth = max(whole.depth, child.depth)
		}
		whole.depth++
		if n.Kind == yaml.MappingNode && !in.failed {
			in.inspectKeys(n)
		} else {
			n.Tag = "" // a tag such as !!null must not make a collection pass for a scalar
		}
	}
	if n.Anchor != "" {
		if in.anchors == nil {
			in.anchors = map[*yaml.Node]extent{}
		}
		in.anchors[n] = whole
	}
	return whole
}

// hasBareTag reports whether n is tagged with a lone "!", which makes it a string. The parser keeps no trace of that.
func (in *interpreter) hasBareTag(n *yaml.Node) bool {
	if !in.mayHaveBareTag || n.Style&yaml.TaggedStyle != 0 {
		return false
	}
	index := in.tree.index()
	return bytes.HasPrefix(index.text[index.start(n):], []byte("!"))
}

func (in *interpreter) inspectAlias(alias *yaml.Node, level int) extent {
	target, finished := in.anchors[alias.Alias]
	in.aliased += target.size
	in.aliasedNodes += target.nodes
	in.reshaped = true
	switch {
	case !finished:
		in.fail(OverLimit, alias, aliasCycle, "remove the cycle")
	case in.aliased > MaxObject:
		in.fail(OverLimit, alias, overAlias, "")
	case level+target.depth-1 > MaxDepth:
		in.fail(OverLimit, alias, overDepth, "")
	}
	return target
}

func (in *interpreter) inspectMerge(value *yaml.Node) {
	in.reshaped = true
	for _, source := range mergeSources(value) {
		if !yamlnode.IsMapping(dealias(source)) {
			in.fail(BadSyntax, source, "<< takes a mapping or a list of mappings", "")
		}
	}
}

func (in *interpreter) inspectKeys(mapping *yaml.Node) {
	mapping.Tag = ""
	var seen map[string]bool
	if len(mapping.Content) > 2*yamlnode.FewKeys {
		seen = make(map[string]bool, len(mapping.Content)/2)
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := dealias(mapping.Content[i])
		switch {
		case key.Kind != yaml.ScalarNode || key.Tag == yamlnode.NullTag:
			in.fail(BadSyntax, mapping.Content[i], "a key must be a string, a number or a boolean", "")
		case key.Tag != yamlnode.StringTag:
			in.reshaped = true
		case seen != nil:
			in.reshaped = in.reshaped || seen[key.Value]
			seen[key.Value] = true
		default:
			in.reshaped = in.reshaped || yamlnode.IndexOf(mapping, key.Value) < i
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

// mergeSources lists the nodes that a << key merges. If several have the same key, the first wins.
func mergeSources(value *yaml.Node) []*yaml.Node {
	if yamlnode.IsList(value) {
		return value.Content
	}
	return []*yaml.Node{value}
}
