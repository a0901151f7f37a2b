package kustomize

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/listkey"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// findSource follows the path of a built field from the node n of another object, and returns the steps taken there.
// It returns nil unless they arrive at the node that the built field was made from.
func (r renameTracker) findSource(
	o *manifest.Object, n *yaml.Node, steps []yamlnode.Step, isMadeFrom nodeMatcher,
) []yamlnode.Step {
	found := r.follow(o, n, steps)
	last := len(steps) - 1
	if len(found) == len(steps) && last >= 0 && isMadeFrom(found[last].Node(), steps[last].Node()) {
		return found
	}
	return nil
}

// nodeMatcher reports whether a built node was made from a node of a source file.
type nodeMatcher func(source, built *yaml.Node) bool

// isSameValue reports whether a built node has the kind of a source node and, if it is a scalar, the same value.
func isSameValue(source, built *yaml.Node) bool {
	// Kustomize trims an inline patch, so a | block at its end loses its last line break.
	isSameText := source.Value == built.Value || source.Value == built.Value+"\n"
	return source.Kind == built.Kind && (built.Kind != yaml.ScalarNode || isSameText || yamlnode.Equal(source, built))
}

// follow follows the path of a built field from the node n of another object, as far as it can.
func (r renameTracker) follow(o *manifest.Object, n *yaml.Node, steps []yamlnode.Step) (taken []yamlnode.Step) {
	for _, step := range steps {
		index := -1
		switch {
		case n.Kind != step.Parent.Kind:
		case yamlnode.IsMapping(n):
			if key := o.Index.IndexOf(n, step.Key()); key >= 0 {
				index = key + 1
			}
		default:
			index = r.findItem(o, n, step)
		}
		if index < 0 {
			break
		}
		taken = append(taken, yamlnode.Step{Parent: n, Index: index})
		n = n.Content[index]
	}
	return taken
}

// findItem returns the index of the item in a source list that a built item was made from, or -1.
func (r renameTracker) findItem(o *manifest.Object, list *yaml.Node, step yamlnode.Step) int {
	wanted := step.Node()
	items := list.Content
	key := listkey.ForMerging(wanted)
	text := yamlnode.Text(wanted)
	if key != "" {
		text = yamlnode.TextAt(wanted, key)
	}
	sameKey := o.Index.ItemsWith(list, key, text)
	isEqual := func(i int) bool { return yamlnode.Equal(items[i], wanted) }
	switch {
	case key != "" && len(sameKey) == 1:
		return sameKey[0]
	case step.Index < len(items) && isEqual(step.Index):
		return step.Index
	}
	switch equal := slices.IndexFunc(sameKey, isEqual); {
	case equal >= 0:
		return sameKey[equal]
	case key != "" && slices.Contains(sameKey, step.Index):
		return step.Index
	case key != "" && len(sameKey) > 0:
		return sameKey[0]
	case len(items) != len(step.Parent.Content):
		isWanted := func(item *yaml.Node) bool { return yamlnode.IsMapping(item) && r.isSameButRenamed(item, wanted) }
		return slices.IndexFunc(items, isWanted)
	case key == "" || strings.Contains(text, yamlnode.TextAt(items[step.Index], key)):
		// The list kept its length, so assume that an item without a key,
		// or one that kustomize renamed, kept its index.
		return step.Index
	}
	return -1
}
