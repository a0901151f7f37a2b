package secret

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Hider hides the secrets in some objects' trees: what Within lists, and what a Masker finds in the rest.
type Hider struct {
	masker Masker
	nodes  map[*yaml.Node]bool
	keys   []string
	// fieldKeys returns the Field.Key of each scalar. It is lazy, since most objects have nothing to mask.
	fieldKeys func() map[*yaml.Node]string
}

// Tree is an object whose nodes are to be shown.
type Tree struct {
	// Root is the object's node, or a changed copy of that.
	Root *yaml.Node
	// Document is the document that contains the object.
	Document *yamltext.Tree
}

// NewHider returns a Hider for the versions of one object, such as before and after a change.
func NewHider(masker Masker, trees ...Tree) *Hider {
	h := &Hider{masker: masker, nodes: map[*yaml.Node]bool{}}
	h.fieldKeys = sync.OnceValue(func() map[*yaml.Node]string { return fieldKeysOf(trees) })
	for _, tree := range trees {
		values, keys := Within(tree.Root)
		h.Hide(values...)
		h.keys = append(h.keys, keys...)
		h.hideTexts(tree.Root, Aliased(tree.Document))
		if MayHaveSwallowedSecret(tree.Document) {
			h.Hide(hiddenValues(tree.Root)...)
		}
	}
	return h
}

func fieldKeysOf(trees []Tree) map[*yaml.Node]string {
	keys := map[*yaml.Node]string{}
	for _, tree := range trees {
		EachField(tree.Root, func(n *yaml.Node, field Field) { keys[n] = field.Key })
	}
	return keys
}

func (h *Hider) hideTexts(root *yaml.Node, texts []string) {
	yamlnode.Walk(root, func(_ string, n *yaml.Node) bool {
		if slices.Contains(texts, n.Value) {
			h.Hide(n)
		}
		return len(texts) > 0
	})
}

// Hide adds nodes of which nothing is shown.
func (h *Hider) Hide(nodes ...*yaml.Node) {
	for _, n := range nodes {
		h.nodes[n] = true
	}
}

// Masked returns a copy of a node, in which each node with something to hide is replaced by a masked string.
func (h *Hider) Masked(n *yaml.Node) *yaml.Node {
	if h.nodes[n] {
		return yamlnode.NewString(Masked)
	}
	if text := h.masked(n); text != n.Value {
		return yamlnode.NewString(text)
	}
	shown := *n
	shown.Content = nil
	for i, child := range n.Content {
		if yamlnode.IsMapping(n) && i%2 == 0 && !h.nodes[child] {
			child = yamlnode.NewString(h.Key(child.Value))
		}
		shown.Content = append(shown.Content, h.Masked(child))
	}
	return &shown
}

func (h *Hider) masked(n *yaml.Node) string {
	if h.masker.MaskData(n.Value) == n.Value {
		return n.Value
	}
	return h.masker.For(Field{h.fieldKeys()[n], n.Value}).MaskData(n.Value)
}

// Key hides a key of a Secret that may be a line of its values.
func (h *Hider) Key(key string) string {
	if slices.Contains(h.keys, key) {
		return Masked
	}
	return key
}
