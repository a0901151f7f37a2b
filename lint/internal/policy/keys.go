package policy

import (
	"bytes"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/pods"
)

// Keys lists the keys that a mutation may set. If a policy's text contains none of them, the policy's verdict is the
// same with and without the mutation.
type Keys []string

// AnyKey is for a mutation that may set anything. Every text contains it.
var AnyKey = Keys{""}

// AreIn reports whether a text contains one of the keys.
func (k Keys) AreIn(text []byte) bool {
	return slices.ContainsFunc(k, func(key string) bool { return bytes.Contains(text, []byte(key)) })
}

// IsStructuralKey reports whether a key is one that nearly every policy mentions on its way to a field, such as "spec".
func IsStructuralKey(key string) bool {
	return slices.Contains([]string{"metadata", "spec", "template", "jobTemplate"}, key) || isContainers(key)
}

func isContainers(key string) bool { return slices.Contains(pods.ContainerLists, key) }

// KeysOfPointer returns the keys that a JSON patch may set at a path, such as /spec/containers/0/image.
func KeysOfPointer(pointer string) Keys {
	parent := ""
	for steps := strings.Split(strings.TrimPrefix(pointer, "/"), "/"); len(steps) > 0; steps = steps[1:] {
		if !IsStructuralKey(steps[0]) {
			return KeysOfField(steps[0], parent)
		}
		parent = steps[0]
		if isContainers(parent) && len(steps) > 1 {
			steps = steps[1:] // Skip the container's index.
		}
	}
	return AnyKey
}

// KeysOfField returns the keys by which a policy may depend on a field. parent is the key of the enclosing field.
func KeysOfField(key, parent string) Keys {
	switch {
	case strings.ContainsAny(key, "{$") || key == "name": // A variable, a directive, or a new container.
		return AnyKey
	case key == "labels":
		return Keys{key, "selector", "labelSelector", "objectSelector"}
	case key == "resources" && isContainers(parent): // Every policy has the word "resources" in its match.
		return Keys{"limits", "requests", "claims"}
	}
	return Keys{key}
}
