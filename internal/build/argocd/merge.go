package argocd

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// An ApplicationSet merges trees in three ways, which differ in how they treat nulls, empty values and Helm's values.

// valuesObject is the one field of an Application that Argo CD holds as raw JSON.
const valuesObject = "valuesObject"

// overlay lays one mapping of parameters over another. A null is a value like any other.
func overlay(b fill.NodeBuilder, base, over *yaml.Node) *yaml.Node {
	if !yamlnode.IsMapping(base) || !yamlnode.IsMapping(over) {
		return cmp.Or(over, base)
	}
	return b.Join(base, over, func(_ string, inBase, inOver *yaml.Node) *yaml.Node {
		return overlay(b, inBase, inOver)
	})
}

// mergeTemplates fills the fields that a generator's own template leaves empty from the set's template.
// A list or a valuesObject is taken whole from one of them.
func mergeTemplates(b fill.NodeBuilder, ofSet, own *yaml.Node) *yaml.Node {
	switch {
	case yamlnode.IsNull(ofSet):
		return cmp.Or(own, ofSet)
	case yamlnode.IsMapping(ofSet) && yamlnode.IsMapping(own):
		return b.Join(ofSet, own, func(key string, ofSet, own *yaml.Node) *yaml.Node {
			if key == valuesObject && !yamlnode.IsNull(own) {
				return own
			}
			return mergeTemplates(b, ofSet, own)
		})
	case isSet(own) && (own.Tag != yamlnode.IntTag || own.Value != "0"):
		return own
	}
	return ofSet
}

// patchDirective is the key by which a mapping of a strategic merge patch asks to replace or to empty the original.
const patchDirective = "$patch"

// patcher applies a templatePatch, which is a strategic merge patch on Argo CD's own type for an Application.
type patcher struct {
	fill.NodeBuilder
	// conflict is the first mapping or list that both sides have at the top of a valuesObject. Argo CD fails on that.
	// It is nil if there is none.
	conflict    *yaml.Node
	conflictKey string
}

// patch merges two nodes that have the same key. It returns nil if the patch removes the key.
func (p *patcher) patch(key string, original, patch *yaml.Node) *yaml.Node {
	directive := yamlnode.TextAt(patch, patchDirective)
	switch {
	case patch == nil:
		return original
	case yamlnode.IsNull(patch):
		return nil
	case original == nil || original.Kind != patch.Kind || patch.Kind == yaml.ScalarNode:
		return p.added(patch)
	case key == "finalizers" && yamlnode.IsList(patch):
		isNew := func(n *yaml.Node) bool { return slices.Contains(yamlnode.Texts(patch), n.Value) }
		kept := slices.DeleteFunc(slices.Clone(original.Content), isNew)
		return p.MadeFrom(patch, yamlnode.NewList(slices.Concat(patch.Content, kept)...))
	case yamlnode.IsList(patch):
		return patch
	case directive == "replace":
		return p.Without(patch, patchDirective)
	case directive == "delete":
		return p.MadeFrom(patch, yamlnode.NewMapping())
	}
	return p.Join(original, patch, func(inner string, original, patch *yaml.Node) *yaml.Node {
		isMerged := original != nil && patch != nil && original.Kind == patch.Kind && patch.Kind != yaml.ScalarNode
		if key == valuesObject && isMerged && p.conflict == nil {
			p.conflict = patch
			p.conflictKey = inner
		}
		return p.patch(inner, original, patch)
	})
}

// added returns a part of a patch that the original lacks. Its nulls and directives have no effect, and are dropped.
func (p *patcher) added(patch *yaml.Node) *yaml.Node {
	switch {
	case yamlnode.IsNull(patch), yamlnode.Get(patch, patchDirective) != nil:
		return nil
	case yamlnode.IsMapping(patch):
		return p.Join(patch, nil, func(_ string, value, _ *yaml.Node) *yaml.Node { return p.added(value) })
	}
	return p.WithoutNulls(patch)
}
