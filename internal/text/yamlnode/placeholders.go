package yamlnode

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/placeholder"
)

// CountPlaceholders counts the values at and below n that hold one. SOPS's own record is left out, since no server gets it.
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
