package secret

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Hider hides the secrets in some objects' trees: what Within lists, and what a Masker finds in the rest.
type Hider struct {
	masker Masker
	nodes  map[*yaml.Node]bool
	keys   []string
}

// NewHider takes the objects whose nodes are to be shown.
func NewHider(masker Masker, objects ...*yaml.Node) *Hider {
	h := &Hider{masker: masker, nodes: map[*yaml.Node]bool{}}
	for _, object := range objects {
		values, keys := Within(object)
		h.Hide(values...)
		h.keys = append(h.keys, keys...)
	}
	return h
}

// Hide adds nodes of which nothing is shown.
func (h *Hider) Hide(nodes ...*yaml.Node) {
	for _, n := range nodes {
		h.nodes[n] = true
	}
}

// Shown is a copy of a node, with a string in place of each that has something to hide.
func (h *Hider) Shown(n *yaml.Node) *yaml.Node {
	if h.nodes[n] {
		return yamlnode.NewString(Masked)
	}
	if text := h.masker.MaskData(n.Value); text != n.Value {
		return yamlnode.NewString(text)
	}
	shown := *n
	shown.Content = nil
	for i, child := range n.Content {
		if yamlnode.IsMapping(n) && i%2 == 0 && !h.nodes[child] {
			child = yamlnode.NewString(h.Key(child.Value))
		}
		shown.Content = append(shown.Content, h.Shown(child))
	}
	return &shown
}

// Key hides a key of a Secret that may be a line of its values.
func (h *Hider) Key(key string) string {
	if slices.Contains(h.keys, key) {
		return Masked
	}
	return key
}
