package kustomize

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/listkey"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// leadTo takes the steps of a built object from a node of another. It returns nil unless they arrive at what the built node was made from.
func leadTo(o *manifest.Object, n *yaml.Node, steps []yamlnode.Step, isMadeFrom likeness) []yamlnode.Step {
	found, last := follow(o, n, steps), len(steps)-1
	if len(found) == len(steps) && last >= 0 && isMadeFrom(found[last].Node(), steps[last].Node()) {
		return found
	}
	return nil
}

// likeness is brings or isRenamed.
type likeness func(source, built *yaml.Node) bool

// isRenamed is brings for a reference, which gets the prefix, the suffix and the hash of the object that it names.
// It also compares what holds references.
func isRenamed(source, built *yaml.Node) bool {
	if source.Kind == yaml.ScalarNode && built.Kind == yaml.ScalarNode {
		return strings.Contains(built.Value, source.Value) && (source.Value != "" || built.Value == "")
	}
	if source.Kind != built.Kind || len(source.Content) != len(built.Content) {
		return false
	}
	for key, value := range yamlnode.Entries(source) {
		other := yamlnode.Get(built, key)
		isFixed := value.Kind == yaml.ScalarNode && !isKeyOfName(key)
		if other == nil || isFixed && !brings(value, other) || !isRenamed(value, other) {
			return false
		}
	}
	return slices.EqualFunc(yamlnode.Items(source), yamlnode.Items(built), isRenamed)
}

func isKeyOfName(key string) bool { return key == "name" || strings.HasSuffix(key, "Name") }

// brings reports whether the built node was made from this node of a source file.
func brings(source, built *yaml.Node) bool {
	// Kustomize trims an inline patch, so a | block at its end loses its last line break.
	isSameText := source.Value == built.Value || source.Value == built.Value+"\n"
	return source.Kind == built.Kind && (built.Kind != yaml.ScalarNode || isSameText || yamlnode.Equal(source, built))
}

// follow takes the steps of a built object from a node of another, as far as it can.
func follow(o *manifest.Object, n *yaml.Node, steps []yamlnode.Step) (taken []yamlnode.Step) {
	for _, step := range steps {
		index := -1
		switch {
		case n.Kind != step.Parent.Kind:
		case yamlnode.IsMapping(n):
			if key := o.Index.IndexOf(n, step.Key()); key >= 0 {
				index = key + 1
			}
		default:
			index = findItem(o, n, step)
		}
		if index < 0 {
			break
		}
		taken, n = append(taken, yamlnode.Step{Parent: n, Index: index}), n.Content[index]
	}
	return taken
}

func findItem(o *manifest.Object, list *yaml.Node, step yamlnode.Step) int {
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
		isWanted := func(item *yaml.Node) bool { return yamlnode.IsMapping(item) && isRenamed(item, wanted) }
		return slices.IndexFunc(items, isWanted)
	case key == "" || strings.Contains(text, yamlnode.TextAt(items[step.Index], key)):
		// If the list kept its length, an item that has no key, or that kustomize renamed, is taken to have kept its index.
		return step.Index
	}
	return -1
}
