package yamltext

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/visible"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Format writes a mapping as a document in block style, which means the same in YAML 1.1 and 1.2.
// It keeps nothing of how the mapping was written but the order of its keys.
func Format(mapping *yaml.Node) string {
	root := yamlnode.Copy(mapping)
	yamlnode.Each(root, restyle)
	l := layout{eol: "\n", step: "  ", gap: " ", colon: ": ", comma: ", ", marksLongKeys: true}
	var text strings.Builder
	for _, e := range entriesOf(root) {
		text.WriteString(l.blockEntry(e.key, e.value, "") + l.eol)
	}
	return text.String()
}

func restyle(n *yaml.Node) {
	n.Style = 0
	switch {
	case n.Kind != yaml.ScalarNode:
	case n.Tag != yamlnode.StringTag: // YAML 1.1 and 1.2 differ on yes and on 0644
		n.Value = string(yamlnode.AppendJSON(nil, n))
		if n.Tag == yamlnode.FloatTag && !strings.Contains(n.Value, ".") { // in 1.1, an exponent needs a point
			n.Value = strings.Replace(n.Value, "e", ".0e", 1)
		}
	case slices.ContainsFunc(strings.Split(n.Value, "\n"), visible.IsCommand):
		// A CI runner would obey such a line if it were printed in a | block.
		n.Style = yaml.DoubleQuotedStyle
	}
}
