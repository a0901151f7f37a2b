package admission

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// dependsOnOpaque reports whether a violation at a node may go away once the object's placeholders are filled in or
// decrypted. code is the policy's text, and recurs reports whether the policy finds the violation in another object.
func (t target) dependsOnOpaque(
	at *yaml.Node, code string, object policy.Object, recurs func(policy.Object) bool,
) bool {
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

// withoutOpaque copies a JSON value without its placeholders. Names and namespaces stay, since they identify things.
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
