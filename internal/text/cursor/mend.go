package cursor

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Mend gives the spot's file as YAML that parses, with another tree for the spot's document. That and any broken
// document are written anew from what the scan has made of them, so the result is fit to be built and not to be shown.
func (s *Token) Mend(root *yaml.Node) (text []byte) {
	for _, document := range s.document.Source.Documents() {
		body := document.Body()
		if document.Offset() == s.document.Offset() {
			body = write(s.withBlocksClosed(root))
		} else if document.Parse().IsBroken() {
			body = write(newScanner(document, nowhere).document())
		}
		text = append(append(text, "\n---\n"...), body...)
	}
	return text
}

// withBlocksClosed makes text again of the block scalars that were read as YAML.
func (s *Token) withBlocksClosed(root *yaml.Node) *yaml.Node {
	root = yamlnode.Copy(root)
	for i, step := range slices.Backward(yamlnode.PathOf(s.Steps).From(root)) {
		if slices.Contains(s.Blocks, s.Steps[i]) {
			*step.Node() = *yamlnode.NewString(string(write(step.Node())))
		}
	}
	return root
}

// write leaves out each entry without a value, since it may be a half-typed key, and the earlier of two equal keys.
func write(root *yaml.Node) []byte {
	root = yamlnode.Copy(root)
	yamlnode.Each(root, func(n *yaml.Node) {
		if name, isAlias := strings.CutPrefix(n.Value, "*"); isAlias && n.Style == 0 {
			n.Kind, n.Value = yaml.AliasNode, name
		}
		if !yamlnode.IsMapping(n) {
			return
		}
		entries := *n
		n.Content = nil
		for key, value := range yamlnode.Entries(&entries) {
			if !yamlnode.IsNull(value) {
				yamlnode.Set(n, key, value)
			}
		}
	})
	text, _ := yaml.Marshal(root) // a document that cannot be written is left out
	return text
}
