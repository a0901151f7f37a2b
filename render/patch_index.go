package render

import (
	"regexp/syntax"
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
)

// patchIndex maps an object name to the indexes of the patches whose target has exactly that name, so that
// an object is not compared with every patch. Patches whose target may match several names are under "".
type patchIndex map[string][]int

func newPatchIndex(patchers []*patcher) patchIndex {
	index := patchIndex{}
	for i, p := range patchers {
		name := literalOf(p.selector.Name)
		index[name] = append(index[name], i)
	}
	return index
}

// literalOf returns the only text that a pattern matches, or "" if it is not a plain literal.
func literalOf(pattern string) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || parsed.Op != syntax.OpLiteral || parsed.Flags&syntax.FoldCase != 0 {
		return ""
	}
	return string(parsed.Rune)
}

// nextPatcher returns the index of the first patch at or after from that may match the object's current name.
// It returns len(r.patchers) if there is none.
func (r *run) nextPatcher(object *manifest.Object, from int) int {
	// An earlier rendering may have renamed this Namespace, so any patch may be meant for it.
	if from == len(r.patchers) || object.GroupKind() == reftable.Namespace && object.Name() == r.config.Namespace {
		return from
	}
	next := len(r.patchers)
	for _, name := range []string{"", object.Name(), originalValue(object, host.PreviousNamesAnnotation)} {
		indexes := r.byName[name]
		if i, _ := slices.BinarySearch(indexes, from); i < len(indexes) {
			next = min(next, indexes[i])
		}
	}
	return next
}
