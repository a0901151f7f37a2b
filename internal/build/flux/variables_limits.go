package flux

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/fluxcd/pkg/envsubst/parse"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// maxVariables limits the variables of one object, since Flux's parser recurses once for each.
const maxVariables = 100_000

func countVariables(text string) int { return strings.Count(text, "${") + strings.Count(text, "$$") }

// overLimit returns the reason why an object's variables are not substituted, or "".
func (v *variables) overLimit(text string) string {
	switch {
	case countVariables(text) > maxVariables:
		return fmt.Sprintf("the object is over the limit of %d variables", maxVariables)
	case v.filledSize(text) > yamltext.MaxObject:
		return "with its variables filled in, the object is over the limit of 16 MiB"
	}
	return ""
}

// sizeOfAll adds up the sizes that the objects with variables will have after substitution.
func (v *variables) sizeOfAll(sources []*yamltext.Source) (total int) {
	for _, document := range manifest.NewBatch(sources...).Documents {
		if !bytes.Contains(document.Body(), []byte("${")) {
			continue
		}
		if size := v.filledSize(string(document.Body())); size <= yamltext.MaxObject {
			total += size
		}
	}
	return total
}

// filledSize returns an upper bound on the size of a text after substitution, or zero if the text cannot be parsed.
func (v *variables) filledSize(text string) int {
	if countVariables(text) > maxVariables {
		return 0
	}
	tree, err := parse.Parse(text)
	if err != nil {
		return 0
	}
	return v.sizeOf(tree.Root)
}

// sizeOf stops counting just over the limit, so that it cannot overflow.
func (v *variables) sizeOf(node parse.Node) (size int) {
	switch n := node.(type) {
	case *parse.TextNode:
		size = len(n.Value)
	case *parse.ListNode:
		for _, part := range n.Nodes {
			size += v.sizeOf(part)
		}
	case *parse.FuncNode:
		value := v.values[n.Param].text
		times := 1
		if n.Name == "//" && len(n.Args) > 1 { // it replaces every match
			times = len(value) + 1
			if pattern, isText := n.Args[0].(*parse.TextNode); isText {
				times = strings.Count(value, pattern.Value)
			}
		}
		size = len(value)
		for _, argument := range n.Args {
			size += max(1, times) * v.sizeOf(argument)
		}
	}
	return min(size, yamltext.MaxObject+1)
}
