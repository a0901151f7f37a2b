package gitops

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// MaxReleaseName is Helm's limit on the length of a release's name.
const MaxReleaseName = 53

// FirstTree parses the first document of a source that is not empty. It returns nil if there is none.
// If the document cannot be parsed, the tree has no root, and its flaws say why.
func FirstTree(source *yamltext.Source) *yamltext.Tree {
	for _, document := range source.Documents() {
		if tree := document.Parse(); tree.Root != nil || tree.IsBroken() {
			return tree
		}
	}
	return nil
}

// FirstTreeIn is like FirstTree, for the YAML that is embedded in a string, such as a patch.
func FirstTreeIn(text string) *yamltext.Tree { return FirstTree(yamltext.NewText("", []byte(text))) }

// Components returns the components that a deployer's kustomize options list.
// With ignoreMissingComponents, it leaves out the ones that do not exist in the folder.
func Components(options *yaml.Node, from files.Files, folder string) *yaml.Node {
	ignoresMissing := yamlnode.IsTrue(yamlnode.Get(options, "ignoreMissingComponents"))
	components := slices.Clone(yamlnode.Items(yamlnode.Get(options, "components")))
	return yamlnode.NewList(slices.DeleteFunc(components, func(component *yaml.Node) bool {
		return ignoresMissing && !files.Exists(from, filepath.Join(folder, yamlnode.Text(component)))
	})...)
}

// EscapeForSet escapes a text, so that Helm's --set reads it as one value.
func EscapeForSet(text string) string {
	return strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(text)
}
