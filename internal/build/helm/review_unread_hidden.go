package helm

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// This file finds typos among values that count as read only because the analysis does not follow them,
// as when a chart passes all its values to a library.

// hiddenNearMiss is nearMiss for a given key that may be read. It is empty if the key may be of the user's own choice,
// or if anything in the release may lead a template to it.
func (r *review) hiddenNearMiss(s *setting) string {
	if !s.isGiven() || r.hasDefault(s.path) {
		return ""
	}
	parents, isFreeForm := r.likeliestAt(s.path[:len(s.path)-1])
	takesKey := func(v *reads.Value) bool { return v.Keys[s.key()] != nil || v.IsRanged() }
	if isFreeForm || slices.ContainsFunc(parents, takesKey) {
		return ""
	}
	meant := r.nearMiss(s)
	if meant == "" || r.mentions(s.key()) || !r.mentions(meant) {
		return ""
	}
	hasComputedKey := slices.ContainsFunc(parents, func(v *reads.Value) bool { return v.Any != nil })
	if hasComputedKey && r.isSpeltElsewhere(s) {
		return ""
	}
	return meant
}

// likeliestAt is like reads.Value.At, but where a key is named, it ignores a computed key beside it.
// isFreeForm says that the value, or one above it, is written out with whatever keys it has.
// That does not count for all of a chart's values, which are seldom written out except for a checksum.
func (r *review) likeliestAt(path []string) (values []*reads.Value, isFreeForm bool) {
	values = []*reads.Value{r.readable().Values}
	for i, key := range path {
		var below []*reads.Value
		for _, v := range values {
			if v.Keys[key] != nil {
				below = append(below, v.Keys[key])
			}
			if v.Any != nil && (v.Keys[key] == nil || v.IsRanged()) {
				below = append(below, v.Any)
			}
		}
		values = below
		isChart := slices.ContainsFunc(r.members, func(m *member) bool { return slices.Equal(m.keys, path[:i+1]) })
		isFreeForm = isFreeForm || !isChart && slices.ContainsFunc(values, isWrittenOut)
	}
	return values, isFreeForm
}

func isWrittenOut(v *reads.Value) bool {
	return v.Whole && (v.Has(reads.Encoded) || v.Has(reads.Printed) || v.Has(reads.Templated))
}

// isSpeltElsewhere reports whether a setting's key is also another key or a string of the values.
// A template may then look it up by that.
func (r *review) isSpeltElsewhere(s *setting) bool {
	return slices.ContainsFunc(r.settings(), func(other *setting) bool {
		hasSameKey := !other.isItem() && other.key() == s.key() && !slices.Equal(other.path, s.path)
		return hasSameKey || yamlnode.Text(other.node()) == s.key()
	})
}

// mentions reports whether a template or a value contains a key in the form of a lookup: .key or "key".
func (r *review) mentions(key string) bool {
	hasKey := func(text string) bool {
		for _, after := range strings.Split(text, "."+key)[1:] {
			if after == "" || strings.ContainsAny(after[:1], " .)}|\"\r\n") {
				return true
			}
		}
		return strings.Contains(text, `"`+key+`"`)
	}
	for _, file := range r.templates() {
		if hasKey(file.Text) {
			return true
		}
	}
	return slices.ContainsFunc(reads.TextsOf(r.merged), func(text reads.Text) bool { return hasKey(text.Text) })
}
