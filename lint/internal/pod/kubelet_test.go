package pod

import (
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/pods"
)

func TestHasValue(t *testing.T) {
	const container = `env:
- {name: SET, value: a}
- {name: EMPTY, value: ""}
- {name: LOOKED_UP, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
- {name: CLEARED, value: a}
- {name: CLEARED}`
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(container), &document); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{
		"SET":                  true,
		"EMPTY":                false,
		"LOOKED_UP":            true,
		"CLEARED":              false,
		"ABSENT":               false,
		"DB_SERVICE_HOST":      true,
		"JOB_COMPLETION_INDEX": true,
	} {
		if got := hasValue(pods.Container{Node: document.Content[0]}, name); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}
