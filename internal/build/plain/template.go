package plain

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// templateControl is what only a Go or a Jinja template has.
var templateControl = lazy.Regexp(`\{\{-?\s*(if|range|with|end|include|define|template|toYaml)\b|\{\{-?\s*\.(Values|Release|Chart)\.|\{%[-+]?\s*(if|for|set|end\w+|include|import|from|macro|block|extends|raw|with|filter)\b|(?m:^\s*\{#)`)

// isTemplate tells a template from a manifest, even a broken one, that only holds a template as text.
func isTemplate(tree *yamltext.Tree) bool {
	return tree.Templated || hasTemplatedName(tree.Root) || tree.IsBroken() && templateControl().Match(tree.Document.Body()) && tree.Document.HasActionOutsideText()
}

// hasTemplatedName finds the template that is valid YAML, since its expressions stand in quotes or within words.
func hasTemplatedName(n *yaml.Node) bool {
	return slices.ContainsFunc([]string{"name", "namespace"}, func(key string) bool {
		_, rest, opens := strings.Cut(yamlnode.TextAt(n, "metadata", key), "{{")
		return opens && strings.Contains(rest, "}}")
	})
}
