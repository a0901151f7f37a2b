package fill

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// NodeBuilder makes YAML trees for an object, and records where each of their nodes was written.
// The trees share nodes with the object and with each other, so no node may be changed.
type NodeBuilder struct {
	gitops.Object
	cluster *gitops.Cluster
}

// NewNodeBuilder returns a builder whose copy of the object has its own Origins.
func NewNodeBuilder(cluster *gitops.Cluster, o gitops.Object) NodeBuilder {
	o.Origins = map[*yaml.Node]gitops.Locator{}
	return NodeBuilder{Object: o, cluster: cluster}
}

// WithOrigin records how to locate the nodes of a tree that is not part of the object. It returns the tree.
func (b NodeBuilder) WithOrigin(root *yaml.Node, locate gitops.Locator) *yaml.Node {
	yamlnode.Walk(root, func(_ string, n *yaml.Node) bool {
		b.Origins[n] = locate
		return true
	})
	return root
}

// MadeFrom gives a new node the location of the node that it was made from. It returns the new node.
func (b NodeBuilder) MadeFrom(from, made *yaml.Node) *yaml.Node {
	b.Origins[made] = func(*yaml.Node) finding.Location {
		location := b.LocationOf(from)
		location.Exact = false
		return location
	}
	return made
}

// Chooser is given a key and its values in two mappings, one of which may be nil.
// It returns the key's value in the joined mapping, or nil to leave the key out.
type Chooser func(key string, inBase, inOver *yaml.Node) *yaml.Node

// Join makes one mapping of two.
func (b NodeBuilder) Join(base, over *yaml.Node, choose Chooser) *yaml.Node {
	joined := b.MadeFrom(base, yamlnode.NewMapping())
	inBase := yamlnode.Lookup(base)
	inOver := yamlnode.Lookup(over)
	for key, value := range yamlnode.Entries(base) {
		yamlnode.Put(joined, key, choose(key, value, inOver(key)))
	}
	for key, value := range yamlnode.Entries(over) {
		if inBase(key) == nil {
			yamlnode.Put(joined, key, choose(key, nil, value))
		}
	}
	return joined
}

// Merge lays one tree over another, as a JSON merge patch does.
func (b NodeBuilder) Merge(base, over *yaml.Node) *yaml.Node {
	if over == nil {
		return base
	}
	if !yamlnode.IsMapping(base) || !yamlnode.IsMapping(over) {
		return b.WithoutNulls(over)
	}
	return b.Join(base, over, func(_ string, inBase, inOver *yaml.Node) *yaml.Node {
		if inOver != nil && yamlnode.IsNull(inOver) {
			return nil
		}
		return b.Merge(inBase, inOver)
	})
}

// WithoutNulls returns a tree without the entries whose value is null. A null item of a list stays.
func (b NodeBuilder) WithoutNulls(n *yaml.Node) *yaml.Node {
	if n == nil {
		return nil
	}
	var content []*yaml.Node
	for _, item := range yamlnode.Items(n) {
		content = append(content, b.WithoutNulls(item))
	}
	for i := 0; yamlnode.IsMapping(n) && i < len(n.Content); i += 2 {
		if key, value := n.Content[i], n.Content[i+1]; !yamlnode.IsNull(value) {
			content = append(content, key, b.WithoutNulls(value))
		}
	}
	if slices.Equal(content, n.Content) {
		return n
	}
	return b.MadeFrom(n, &yaml.Node{Kind: n.Kind, Content: content})
}

// Without returns a copy of a mapping without some of its keys.
func (b NodeBuilder) Without(mapping *yaml.Node, keys ...string) *yaml.Node {
	rest := b.MadeFrom(mapping, yamlnode.NewMapping())
	for key, value := range yamlnode.Entries(mapping) {
		if !slices.Contains(keys, key) {
			yamlnode.Put(rest, key, value)
		}
	}
	return rest
}

// With returns a copy of a mapping with another value for one key, which goes last.
func (b NodeBuilder) With(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	return yamlnode.Put(b.Without(mapping, key), key, value)
}

// ReadFile parses the first document of a file. It returns nil if the file is empty.
func (b NodeBuilder) ReadFile(path string) (*yaml.Node, error) {
	source, err := snapshot.Source(b.cluster.Input.Files, path)
	if err != nil {
		return nil, err
	}
	tree := gitops.FirstTree(source)
	switch {
	case tree == nil:
		return nil, nil
	case tree.Root == nil:
		return nil, manifest.FlawsOf(tree)[0]
	}
	file := manifest.WholeTree(tree)
	return b.WithOrigin(tree.Root, func(n *yaml.Node) finding.Location { return file.Location(file.Steps(n)) }), nil
}
