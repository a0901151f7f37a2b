package explore

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// valueUse is a node at which the templates use a value.
// A use without nodes, such as the condition of a dependency, is always reached.
type valueUse struct {
	// pattern is the value's path, which may have reads.AnyKey.
	pattern []string
	// via is the node of a rendered file that leads to node.
	node, via *templates.Node
	// isCopied says that no template names the value, which is only written as a part of a mapping.
	isCopied bool
}

func (u valueUse) isReachedBy(t *trial) bool {
	// A trace does not record the texts that tpl is given.
	isReached := func(n *templates.Node) bool { return n == nil || n.File.Path == "" || t.Trace.Reached(n) }
	return isReached(u.node) && isReached(u.via) && (u.via == nil || t.hasTraceOf(u.via.File))
}

// valueUses lists the uses of the values that the user's own templates name,
// followed by the uses of the values that they read only as a part of a mapping.
func (c Chart) valueUses() (uses []valueUse) {
	isOwn := map[*templates.File]bool{}
	for _, file := range c.Templates {
		isOwn[file] = true
	}
	add := func(pattern []string, user *reads.Value) {
		if user.IsCondition || len(user.Uses) == 0 && user.Whole {
			uses = append(uses, valueUse{pattern: pattern})
		}
		isCopied := len(user.Path) < len(pattern) && user.Has(reads.Encoded) && !user.Has(reads.Passed)
		for _, use := range user.Uses {
			if use.Via != nil && isOwn[use.Via.File] {
				uses = append(uses, valueUse{pattern: pattern, node: use.Node, via: use.Via, isCopied: isCopied})
			}
		}
	}
	for _, value := range c.Reads.Values.All()[1:] {
		add(value.Path, value)
	}
	for _, path := range slices.Concat(leavesOf(c.Values, nil), c.Samples.Commented()) {
		if len(c.Reads.Values.At(path)) == 0 {
			for _, holder := range c.wholeAncestors(path) {
				add(path, holder)
			}
		}
	}
	return uses
}

// wholeAncestors returns the nearest values above a path that are read whole.
func (c Chart) wholeAncestors(path []string) (holders []*reads.Value) {
	for size := len(path) - 1; size >= 0 && len(holders) == 0; size-- {
		holders = slices.DeleteFunc(c.Reads.Values.At(path[:size]), func(v *reads.Value) bool { return !v.Whole })
	}
	return holders
}

// pathsAt lists the paths in some values that a node uses.
func (c Chart) pathsAt(n *templates.Node, values map[string]any) (paths [][]string) {
	seen := map[string]bool{"": true}
	for _, use := range c.Reads.UsesAt(n) {
		for _, path := range c.pathsLike(use.Value.Path, values) {
			if !seen[reads.PathKey(path)] {
				seen[reads.PathKey(path)] = true
				paths = append(paths, path)
			}
		}
	}
	return paths
}
