package admission

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// restsOnOpaque reports whether a violation at a node may be gone once the object's values are filled in or decrypted.
func (t target) restsOnOpaque(at *yaml.Node, code string, object policy.Object, recurs func(policy.Object) bool) bool {
	if t.CountOpaque(t.Node) == 0 {
		return false
	}
	if !yamlnode.IsMapping(at) && t.CountOpaque(at) > 0 {
		return true
	}
	for key, value := range yamlnode.Entries(at) {
		if t.IsOpaque(key) || t.CountOpaque(value) > 0 && yamltext.HasWord([]byte(code), key) {
			return true
		}
	}
	return !recurs(t.withoutOpaque(object).(policy.Object))
}

// withoutOpaque copies a JSON value. It keeps the fields that only tell which object or item is meant.
func (t target) withoutOpaque(value any) any {
	isOpaque := func(value any) bool {
		text, _ := value.(string)
		return t.IsOpaque(text)
	}
	switch value := value.(type) {
	case policy.Object:
		kept := policy.Object{}
		for key, field := range value {
			if key == "name" || key == "namespace" || !isOpaque(field) {
				kept[key] = t.withoutOpaque(field)
			}
		}
		return kept
	case []any:
		kept := []any{}
		for _, item := range value {
			if !isOpaque(item) {
				kept = append(kept, t.withoutOpaque(item))
			}
		}
		return kept
	}
	return value
}
