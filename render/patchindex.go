package render

import (
	"regexp/syntax"
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
)

// patchIndex has the places of the patches by the one name that their target
// takes, so that an object meets only its own. The others are under "".
type patchIndex map[string][]int

func newPatchIndex(patchers []*patcher) patchIndex {
	index := patchIndex{}
	for i, p := range patchers {
		name := literalOf(p.selector.Name)
		index[name] = append(index[name], i)
	}
	return index
}

// literalOf is the only text that a pattern matches, or "" if it matches others too.
func literalOf(pattern string) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || parsed.Op != syntax.OpLiteral || parsed.Flags&syntax.FoldCase != 0 {
		return ""
	}
	return string(parsed.Rune)
}

// nextPatcher is the first patch from an index on that may concern an object, by the name that it has now.
func (r *run) nextPatcher(object *manifest.Object, from int) int {
	// An earlier rendering may have given the Namespace this name in place of any other.
	if from == len(r.patchers) || object.GroupKind() == reftable.Namespace && object.Name() == r.config.Namespace {
		return from
	}
	next := len(r.patchers)
	for _, name := range []string{"", object.Name(), original(object, host.PreviousNamesAnnotation)} {
		locations := r.byName[name]
		if i, _ := slices.BinarySearch(locations, from); i < len(locations) {
			next = min(next, locations[i])
		}
	}
	return next
}
