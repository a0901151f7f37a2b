package policy

import (
	"bytes"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/pods"
)

// Keys are those that a mutation may set. A policy whose text has none of them judges the object alike without it.
type Keys []string

// AnyKey is in every text.
var AnyKey = Keys{""}

// AreIn reports whether a text has one of the keys.
func (k Keys) AreIn(text []byte) bool {
	return slices.ContainsFunc(k, func(key string) bool { return bytes.Contains(text, []byte(key)) })
}

// IsOnTheWay reports whether a key only leads to the fields that tell one policy from another.
func IsOnTheWay(key string) bool {
	return slices.Contains([]string{"metadata", "spec", "template", "jobTemplate"}, key) || isContainers(key)
}

func isContainers(key string) bool { return slices.Contains(pods.ContainerLists, key) }

// KeysOfPointer takes the path of a JSON patch.
func KeysOfPointer(pointer string) Keys {
	parent := ""
	for steps := strings.Split(strings.TrimPrefix(pointer, "/"), "/"); len(steps) > 0; steps = steps[1:] {
		if !IsOnTheWay(steps[0]) {
			return KeysOfField(steps[0], parent)
		}
		if parent = steps[0]; isContainers(parent) && len(steps) > 1 {
			steps = steps[1:] // the index
		}
	}
	return AnyKey
}

// KeysOfField gives the keys by which a policy may depend on a field.
func KeysOfField(key, parent string) Keys {
	switch {
	case strings.ContainsAny(key, "{$") || key == "name": // a variable, a directive, or one more container
		return AnyKey
	case key == "labels":
		return Keys{key, "selector", "labelSelector", "objectSelector"}
	case key == "resources" && isContainers(parent): // every policy has that word in its match
		return Keys{"limits", "requests", "claims"}
	}
	return Keys{key}
}
