package secret

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Some values are secret only because of what else their document contains. Within cannot find them, since it
// sees one object's tree, in which aliases are resolved and duplicate keys are gone.
// This file looks at the document as it was written.

// MayHaveSwallowedSecret reports whether a document may be two objects without the --- between them, of which one
// is a Secret. The later object's kind then wins, and the Secret's data looks like that object's own.
func MayHaveSwallowedSecret(tree *yamltext.Tree) bool {
	if len(tree.Flaws) == 0 {
		return false
	}
	times := map[string]int{}
	for key := range yamlnode.Entries(tree.Original()) {
		times[key]++
	}
	return (times["kind"] > 1 || times["apiVersion"] > 1) && MayBeIn(tree.Document.Body())
}

// Aliased lists the secret values of a document that lie within an anchor, and so may be in any other field too.
func Aliased(tree *yamltext.Tree) (texts []string) {
	if !tree.HasAliases() {
		return nil
	}
	isAnchored := map[string]bool{}
	yamlnode.Each(tree.Original(), func(n *yaml.Node) {
		if n.Anchor != "" {
			for _, text := range yamlnode.Texts(n) {
				isAnchored[text] = true
			}
		}
	})
	values, _ := Within(tree.Root)
	for _, value := range values {
		if isAnchored[value.Value] {
			texts = append(texts, value.Value)
		}
	}
	return texts
}
