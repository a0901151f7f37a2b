package cursor

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Repair returns the token's file as valid YAML, with root in place of the token's document. That document, and any
// broken one, is regenerated from the scanner's tree. So the result is good for building, but not for showing.
func (t *Token) Repair(root *yaml.Node) (text []byte) {
	for _, document := range t.document.Source.Documents() {
		body := document.Body()
		if document.Offset() == t.document.Offset() {
			body = write(t.withBlocksClosed(root))
		} else if document.Parse().IsBroken() {
			body = write(newScanner(document, nowhere).document())
		}
		text = append(append(text, "\n---\n"...), body...)
	}
	return text
}

// withBlocksClosed turns the block scalars that were read as YAML back into strings.
func (t *Token) withBlocksClosed(root *yaml.Node) *yaml.Node {
	root = yamlnode.Copy(root)
	for i, step := range slices.Backward(yamlnode.PathOf(t.Steps).From(root)) {
		if slices.Contains(t.Blocks, t.Steps[i]) {
			*step.Node() = *yamlnode.NewString(string(write(step.Node())))
		}
	}
	return root
}

// write serializes a tree. It leaves out entries without a value, which may be half-typed keys,
// and keeps only the last value of a duplicate key.
func write(root *yaml.Node) []byte {
	root = yamlnode.Copy(root)
	yamlnode.Each(root, func(n *yaml.Node) {
		if name, isAlias := strings.CutPrefix(n.Value, "*"); isAlias && n.Style == 0 {
			n.Kind = yaml.AliasNode
			n.Value = name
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
