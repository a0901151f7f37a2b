package flux

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// valueThatBreaks finds the value whose variables make a document unreadable. The parser may name a line far from it.
// Filling in keeps the lines, so it is on the first line that breaks the document once those up to it are filled in.
func valueThatBreaks(typed *yamltext.Tree, filled []byte) *yaml.Node {
	before, after := slices.Collect(bytes.Lines(typed.Document.Body())), slices.Collect(bytes.Lines(filled))
	line := sort.Search(min(len(before), len(after))-1, func(i int) bool {
		return isUnreadable(bytes.Join(slices.Concat(after[:i+1], before[i+1:]), nil))
	})
	lineEnd, culprit := len(bytes.Join(before[:line+1], nil)), typed.Root
	yamlnode.Walk(typed.Root, func(_ string, n *yaml.Node) bool {
		if strings.Contains(n.Value, "${") && typed.SpanOf(n).From < lineEnd {
			culprit = n
		}
		return true
	})
	return culprit
}

func isUnreadable(text []byte) bool {
	return slices.ContainsFunc(yamltext.NewText("", text).Documents(), func(d *yamltext.Document) bool { return d.Parse().Root == nil })
}
