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

// Trees puts trees together for an object, and leads from their nodes back to where they were written.
// Such trees share their nodes, so none is ever changed.
type Trees struct {
	gitops.Object
	cluster *gitops.Cluster
}

// NewTrees gives the object origins of its own.
func NewTrees(cluster *gitops.Cluster, o gitops.Object) Trees {
	o.Origins = map[*yaml.Node]gitops.Locator{}
	return Trees{Object: o, cluster: cluster}
}

// Adopt records how to place the nodes of a tree that was parsed from other text.
func (o Trees) Adopt(root *yaml.Node, location gitops.Locator) *yaml.Node {
	yamlnode.Walk(root, func(_ string, n *yaml.Node) bool {
		o.Origins[n] = location
		return true
	})
	return root
}

// MadeFrom gives a new node the place of the node that it was made from.
func (o Trees) MadeFrom(from, made *yaml.Node) *yaml.Node {
	o.Origins[made] = func(*yaml.Node) finding.Location {
		location := o.LocationOf(from)
		location.Exact = false
		return location
	}
	return made
}

// Join makes one mapping of two. choose gets each key with its two values, of which one may be nil, and gives nil to leave it out.
func (o Trees) Join(base, over *yaml.Node, choose func(key string, inBase, inOver *yaml.Node) *yaml.Node) *yaml.Node {
	joined, inBase, inOver := o.MadeFrom(base, yamlnode.NewMapping()), yamlnode.Lookup(base), yamlnode.Lookup(over)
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
func (o Trees) Merge(base, over *yaml.Node) *yaml.Node {
	if over == nil {
		return base
	}
	if !yamlnode.IsMapping(base) || !yamlnode.IsMapping(over) {
		return o.WithoutNulls(over)
	}
	return o.Join(base, over, func(_ string, inBase, inOver *yaml.Node) *yaml.Node {
		if inOver != nil && yamlnode.IsNull(inOver) {
			return nil
		}
		return o.Merge(inBase, inOver)
	})
}

// WithoutNulls is a tree less the entries whose value is null. A null item of a list stays.
func (o Trees) WithoutNulls(n *yaml.Node) *yaml.Node {
	if n == nil {
		return nil
	}
	var content []*yaml.Node
	for _, item := range yamlnode.Items(n) {
		content = append(content, o.WithoutNulls(item))
	}
	for i := 0; yamlnode.IsMapping(n) && i < len(n.Content); i += 2 {
		if key, value := n.Content[i], n.Content[i+1]; !yamlnode.IsNull(value) {
			content = append(content, key, o.WithoutNulls(value))
		}
	}
	if slices.Equal(content, n.Content) {
		return n
	}
	return o.MadeFrom(n, &yaml.Node{Kind: n.Kind, Content: content})
}

// Without is a mapping less some of its keys.
func (o Trees) Without(mapping *yaml.Node, keys ...string) *yaml.Node {
	rest := o.MadeFrom(mapping, yamlnode.NewMapping())
	for key, value := range yamlnode.Entries(mapping) {
		if !slices.Contains(keys, key) {
			yamlnode.Put(rest, key, value)
		}
	}
	return rest
}

// With is a mapping with another value for one key, which goes last.
func (o Trees) With(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	return yamlnode.Put(o.Without(mapping, key), key, value)
}

// ReadFile gives the first document of a file, which is nil if the file is empty.
func (o Trees) ReadFile(path string) (*yaml.Node, error) {
	source, err := snapshot.Source(o.cluster.Input.Files, path)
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
	file := manifest.Data(tree)
	return o.Adopt(tree.Root, func(n *yaml.Node) finding.Location { return file.Location(file.Steps(n)) }), nil
}
