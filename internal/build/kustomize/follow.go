package kustomize

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/listkey"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// leadTo takes the steps of a built object from a node of another.
// It returns nil unless they arrive at what the built node was made from.
func (r renamer) leadTo(o *manifest.Object, n *yaml.Node, steps []yamlnode.Step, isMadeFrom likeness) []yamlnode.Step {
	found, last := r.follow(o, n, steps), len(steps)-1
	if len(found) == len(steps) && last >= 0 && isMadeFrom(found[last].Node(), steps[last].Node()) {
		return found
	}
	return nil
}

// likeness reports whether a built node was made from a node of a source file.
type likeness func(source, built *yaml.Node) bool

// brings is the likeness of a node that is not renamed.
func brings(source, built *yaml.Node) bool {
	// Kustomize trims an inline patch, so a | block at its end loses its last line break.
	isSameText := source.Value == built.Value || source.Value == built.Value+"\n"
	return source.Kind == built.Kind && (built.Kind != yaml.ScalarNode || isSameText || yamlnode.Equal(source, built))
}

// follow takes the steps of a built object from a node of another, as far as it can.
func (r renamer) follow(o *manifest.Object, n *yaml.Node, steps []yamlnode.Step) (taken []yamlnode.Step) {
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
		taken, n = append(taken, yamlnode.Step{Parent: n, Index: index}), n.Content[index]
	}
	return taken
}

func (r renamer) findItem(o *manifest.Object, list *yaml.Node, step yamlnode.Step) int {
	wanted, items := step.Node(), list.Content
	key, text := listkey.ForMerging(wanted), yamlnode.Text(wanted)
	if key != "" {
		text = yamlnode.TextAt(wanted, key)
	}
	namesakes := o.Index.ItemsWith(list, key, text)
	isEqual := func(i int) bool { return yamlnode.Equal(items[i], wanted) }
	switch {
	case key != "" && len(namesakes) == 1:
		return namesakes[0]
	case step.Index < len(items) && isEqual(step.Index):
		return step.Index
	}
	switch equal := slices.IndexFunc(namesakes, isEqual); {
	case equal >= 0:
		return namesakes[equal]
	case key != "" && slices.Contains(namesakes, step.Index):
		return step.Index
	case key != "" && len(namesakes) > 0:
		return namesakes[0]
	case len(items) != len(step.Parent.Content):
		isWanted := func(item *yaml.Node) bool { return yamlnode.IsMapping(item) && r.gives(item, wanted) }
		return slices.IndexFunc(items, isWanted)
	case key == "" || strings.Contains(text, yamlnode.TextAt(items[step.Index], key)):
		// If the list kept its length, an item that has no key, or that kustomize renamed, is taken to have kept its index.
		return step.Index
	}
	return -1
}
