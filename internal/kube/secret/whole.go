package secret

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// This file is for those who show whole objects. It finds what keeps a line from being a snippet, and Within does not list.

// MayHideInFlaws reports whether a document with duplicate keys may have taken in a Secret that has lost the --- after it.
// The later object's kind wins, and the Secret's data stays.
func MayHideInFlaws(tree *yamltext.Tree) bool {
	if len(tree.Flaws) == 0 {
		return false
	}
	root, kinds := tree.Original(), 0
	for key := range yamlnode.Entries(root) {
		if key == "kind" || key == "apiVersion" {
			kinds++
		}
	}
	return kinds > 2 && MayBeIn(tree.Document.Body())
}

// Aliased lists the scalars of a document that share an anchor with a secret value.
func Aliased(tree *yamltext.Tree) (copies []*yaml.Node) {
	if !tree.HasAliases() {
		return nil
	}
	isAnchored, isSecret := map[string]bool{}, map[string]bool{}
	yamlnode.Each(tree.Original(), func(n *yaml.Node) {
		if n.Anchor != "" {
			for _, text := range yamlnode.Texts(n) {
				isAnchored[text] = true
			}
		}
	})
	values, _ := Within(tree.Root)
	for _, value := range values {
		isSecret[value.Value] = isAnchored[value.Value]
	}
	yamlnode.Walk(tree.Root, func(_ string, n *yaml.Node) bool {
		if isSecret[n.Value] {
			copies = append(copies, n)
		}
		return true
	})
	return copies
}

// PossiblePatches lists the patches in an object that may give a Secret its values, since their target names no kind.
func PossiblePatches(object *yaml.Node) (patches []*yaml.Node) {
	yamlnode.Walk(object, func(_ string, n *yaml.Node) bool {
		patch := yamlnode.Get(n, "patch")
		if patch != nil && yamlnode.TextAt(n, "target", "kind") == "" && embedded().MatchString(patch.Value) {
			patches = append(patches, patch)
		}
		return true
	})
	return patches
}
