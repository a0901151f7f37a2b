package classic

import (
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// mutation is a rule's mutate. It is never run, but only read for the keys that it may set.
type mutation struct {
	Targets             presence       `json:"targets"`
	PatchStrategicMerge map[string]any `json:"patchStrategicMerge"`
	PatchesJSON6902     string         `json:"patchesJson6902"`
	ForEach             []mutation     `json:"foreach"`
}

func (m mutation) hasJSONPatch() bool {
	return m.PatchesJSON6902 != "" || slices.ContainsFunc(m.ForEach, mutation.hasJSONPatch)
}

// changesRequest reports whether the mutation changes the request's own object, and not other objects.
func (m mutation) changesRequest() bool {
	return !bool(m.Targets) && len(m.PatchStrategicMerge)+len(m.PatchesJSON6902)+len(m.ForEach) > 0
}

func (m mutation) keys() policy.Keys {
	keys := keysOfMerge(m.PatchStrategicMerge, "")
	var operations []struct{ Path, From string }
	if yaml.Unmarshal([]byte(m.PatchesJSON6902), &operations) != nil {
		return policy.AnyKey
	}
	for _, operation := range operations {
		if operation.From != "" {
			return policy.AnyKey
		}
		keys = append(keys, policy.KeysOfPointer(operation.Path)...)
	}
	for _, each := range m.ForEach {
		keys = append(keys, each.keys()...)
	}
	return keys
}

// keysOfMerge returns the keys that a part of a strategic merge patch may set. parent is the key of that part.
func keysOfMerge(part any, parent string) (keys policy.Keys) {
	switch part := part.(type) {
	case []any:
		for _, item := range part {
			keys = append(keys, keysOfMerge(item, parent)...)
		}
	case map[string]any:
		for written, value := range part {
			key := strings.Trim(written, "+<()")
			text, isText := value.(string)
			isCondition := key != written && !strings.HasPrefix(written, "+")
			switch {
			case policy.IsStructuralKey(key):
				keys = append(keys, keysOfMerge(value, key)...)
			case isText && (isCondition || key == "name" && strings.Contains(text, "element.name")):
				// The key only selects what is changed.
			default:
				keys = append(keys, policy.KeysOfField(key, parent)...)
			}
		}
	default:
		return policy.AnyKey
	}
	return keys
}
