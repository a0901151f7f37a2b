package yamlnode

import (
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"go.yaml.in/yaml/v3"
)

// Walk visits n and every value below it. If visit returns false, the values below that node are skipped.
// The items of a list are visited with the list's key.
func Walk(n *yaml.Node, visit func(key string, value *yaml.Node) bool) { walk("", n, visit) }

func walk(key string, n *yaml.Node, visit func(string, *yaml.Node) bool) {
	if n == nil || !visit(key, n) {
		return
	}
	for childKey, value := range Entries(n) {
		walk(childKey, value, visit)
	}
	for _, item := range Items(n) {
		walk(key, item, visit)
	}
}

// Select visits each node that a path leads to, unless it is null. The element "*" matches every item of a list.
func Select(n *yaml.Node, path []string, visit func(*yaml.Node)) {
	switch {
	case IsNull(n):
	case len(path) == 0:
		visit(n)
	case path[0] == "*":
		for _, item := range Items(n) {
			Select(item, path[1:], visit)
		}
	default:
		Select(Get(n, path[0]), path[1:], visit)
	}
}

// Each visits n and every node below it. Unlike Walk, it visits keys too.
func Each(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		Each(child, visit)
	}
}

// Texts lists the scalar values at or below a node that are not empty.
func Texts(n *yaml.Node) (texts []string) {
	Walk(n, func(_ string, n *yaml.Node) bool {
		if text := Text(n); text != "" {
			texts = append(texts, text)
		}
		return true
	})
	return texts
}

// CountPlaceholders counts the values at and below n that contain a placeholder.
// SOPS's metadata is left out, since it never reaches a server.
func CountPlaceholders(n *yaml.Node, forms placeholder.Form) (count int) {
	if forms == 0 {
		return 0
	}
	Walk(n, func(key string, n *yaml.Node) bool {
		if placeholder.In(n.Value, forms) {
			count++
		}
		return key != "sops"
	})
	return count
}
