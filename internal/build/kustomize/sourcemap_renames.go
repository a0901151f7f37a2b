package kustomize

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// renameTracker compares built nodes with source nodes, allowing for the names that the layers of a build change.
// A reference gets their prefixes and suffixes, and the hash of the object that it names.
type renameTracker []*layer

// earlierNames lists what a built name may have been.
func (r renameTracker) earlierNames(built string) []string {
	names := []string{manifest.WithoutHash(built)}
	for _, l := range slices.Backward(r) {
		for _, name := range names {
			rest, hasPrefix := strings.CutPrefix(name, l.NamePrefix)
			rest, hasSuffix := strings.CutSuffix(rest, l.NameSuffix)
			if hasPrefix && hasSuffix && !slices.Contains(names, rest) {
				names = append(names, rest)
			}
		}
	}
	return names
}

// isSameButRenamed reports whether a built node is the same as one of a source file, but for renamed references.
func (r renameTracker) isSameButRenamed(source, built *yaml.Node) bool {
	if source.Kind == yaml.ScalarNode && built.Kind == yaml.ScalarNode {
		return isSameValue(source, built) || slices.Contains(r.earlierNames(built.Value), source.Value)
	}
	if source.Kind != built.Kind || len(source.Content) != len(built.Content) {
		return false
	}
	for key, value := range yamlnode.Entries(source) {
		if other := yamlnode.Get(built, key); other == nil || !r.isSameButRenamed(value, other) {
			return false
		}
	}
	return slices.EqualFunc(yamlnode.Items(source), yamlnode.Items(built), r.isSameButRenamed)
}

func isKeyOfName(key string) bool { return key == "name" || strings.HasSuffix(key, "Name") }
