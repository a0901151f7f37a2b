package argocd

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// origins leads from the nodes of trees that are put together for an object back to where they were written.
// Such trees share their nodes, so none is ever changed.
type origins struct {
	gitops.Object
	cluster *gitops.Cluster
}

func newOrigins(cluster *gitops.Cluster, o gitops.Object) origins {
	o.Origins = map[*yaml.Node]gitops.Placer{}
	return origins{Object: o, cluster: cluster}
}

// adopt records how to place the nodes of a tree that was parsed from other text.
func (o origins) adopt(root *yaml.Node, place gitops.Placer) *yaml.Node {
	yamlnode.Walk(root, func(_ string, n *yaml.Node) bool {
		o.Origins[n] = place
		return true
	})
	return root
}

// madeFrom gives a new node the place of the node that it was made from.
func (o origins) madeFrom(from, made *yaml.Node) *yaml.Node {
	o.Origins[made] = func(*yaml.Node) finding.Place {
		place := o.PlaceOf(from)
		place.Exact = false
		return place
	}
	return made
}

// merge lays one tree over another, as a JSON merge patch does.
func (o origins) merge(base, over *yaml.Node) *yaml.Node {
	if over == nil {
		return base
	}
	if !yamlnode.IsMapping(base) || !yamlnode.IsMapping(over) {
		return over
	}
	merged, inBase, inOver := o.madeFrom(base, yamlnode.NewMapping()), yamlnode.Lookup(base), yamlnode.Lookup(over)
	for key, value := range yamlnode.Entries(base) {
		if patch := inOver(key); patch == nil || !yamlnode.IsNull(patch) {
			put(merged, key, o.merge(value, patch))
		}
	}
	for key, value := range yamlnode.Entries(over) {
		if inBase(key) == nil && !yamlnode.IsNull(value) {
			put(merged, key, value)
		}
	}
	return merged
}

// put adds a key that a new mapping lacks. An absent value adds nothing.
func put(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	if value != nil {
		mapping.Content = append(mapping.Content, yamlnode.NewString(key), value)
	}
	return mapping
}

func mappingOf(key string, value *yaml.Node) *yaml.Node {
	return put(yamlnode.NewMapping(), key, value)
}

// without is a mapping less some of its keys.
func (o origins) without(mapping *yaml.Node, keys ...string) *yaml.Node {
	rest := o.madeFrom(mapping, yamlnode.NewMapping())
	for key, value := range yamlnode.Entries(mapping) {
		if !slices.Contains(keys, key) {
			put(rest, key, value)
		}
	}
	return rest
}

// readFile gives the first document of a file, which is nil if the file is empty.
func (o origins) readFile(path string) (*yaml.Node, error) {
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
	return o.adopt(tree.Root, func(n *yaml.Node) finding.Place { return file.Place(file.Steps(n)) }), nil
}

// isSet tells a value from the zero of its type, which Argo CD takes for an absent one.
func isSet(n *yaml.Node) bool {
	switch {
	case yamlnode.IsMapping(n):
		for _, value := range yamlnode.Entries(n) {
			if isSet(value) {
				return true
			}
		}
		return false
	case yamlnode.IsEmpty(n):
		return false
	case n.Tag == yamlnode.BoolTag:
		return yamlnode.IsTrue(n)
	}
	return yamlnode.IsList(n) || n.Value != ""
}
