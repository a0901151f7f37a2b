package kustomize

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// asYAML returns the text that kustomize prints for an object. Kustomize writes YAML, reads it, writes
// JSON and reads that before it prints. Those steps are skipped where they could change nothing.
func asYAML(object *resource.Resource) ([]byte, error) {
	if value, ok := plainValue(object.YNode()); ok {
		return yamlv2.Marshal(value)
	}
	return object.AsYAML()
}

// plainValue converts a tree of strings, small integers and booleans to Go values. ok is false for any other tree.
// Such a tree also comes out of a JSON patch as it went in.
func plainValue(n *yaml.Node) (value any, ok bool) {
	switch {
	case n.Style&yaml.TaggedStyle != 0:
	case n.Kind == yaml.ScalarNode:
		return plainScalar(n)
	case n.Kind == yaml.SequenceNode && n.ShortTag() == "!!seq":
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			if items[i], ok = plainValue(item); !ok {
				return nil, false
			}
		}
		return items, true
	case n.Kind == yaml.MappingNode && n.ShortTag() == "!!map":
		entries := make(map[any]any, len(n.Content)/2)
		for i := 0; i < len(n.Content); i += 2 {
			key, _ := plainValue(n.Content[i])
			if _, isText := key.(string); !isText || key == "<<" || entries[key] != nil {
				return nil, false
			}
			if entries[key], ok = plainValue(n.Content[i+1]); !ok {
				return nil, false
			}
		}
		return entries, true
	}
	return nil, false
}

func plainScalar(n *yaml.Node) (value any, ok bool) {
	switch tag := n.ShortTag(); {
	case tag == yamlnode.StringTag:
		return n.Value, isPlainText(n)
	case n.Style != 0:
	case tag == yamlnode.IntTag:
		number, err := strconv.ParseInt(n.Value, 10, 53) // JSON keeps these exact
		return number, err == nil && strconv.FormatInt(number, 10) == n.Value
	case tag == yamlnode.BoolTag:
		return n.Value == "true", n.Value == "true" || n.Value == "false"
	}
	return nil, false
}

// isPlainText is false where kustomize's first writer may not keep the white space of
// a block, and for characters that JSON escapes in ways that YAML lacks.
func isPlainText(n *yaml.Node) bool {
	text := n.Value
	isUnusual := func(r rune) bool { return r == utf8.RuneError || !unicode.IsGraphic(r) && r != '\n' && r != '\t' }
	startsBlank := text != "" && strings.Contains(" \t\n", text[:1])
	isBlock := n.Style&yaml.LiteralStyle != 0 || strings.Contains(text, "\n")
	mayLoseSpace := n.Style&yaml.FoldedStyle != 0 || isBlock && startsBlank || strings.HasSuffix(text, "\n\n")
	return !mayLoseSpace && !strings.ContainsFunc(text, isUnusual)
}
