package crossref

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/secretkeys"
)

func lookupBeside(s *check.Subject) secretkeys.Lookup {
	return func(kind schema.GroupKind, name string) *yaml.Node {
		if e := s.Cluster.Only(kind, s.StoredNamespace, name); e != nil {
			return e.Object().Node
		}
		return nil
	}
}

func addWrittenKeys(s *check.Subject) {
	if written := secretkeys.WrittenFor(s.Object, lookupBeside(s)); written != nil {
		s.Keep(written)
	}
}

// isWritten reports whether a controller may add keys to a Secret, even to one that is in the input.
func isWritten(n need, found index.Resolution) bool {
	return n.kind == reftable.Secret && slices.ContainsFunc(found.Provisions, func(p index.Provision) bool {
		return index.FactOf[*secretkeys.Written](p.Maker) != nil
	})
}

// examineMadeKeys follows a need to a Secret that controllers write.
// Other provisions of that name are only guesses, and do not count beside a controller that owns the Secret.
func (x *examination) examineMadeKeys(n need, found index.Resolution) {
	if len(n.parts) == 0 || !isWritten(n, found) {
		return
	}
	var keys secretkeys.Set
	var maker *index.Entry
	isOwned, isGuessed := false, false
	for _, p := range found.Provisions {
		written := index.FactOf[*secretkeys.Written](p.Maker)
		if written == nil {
			isGuessed = true
			continue
		}
		if mayBeAmended(p.Maker) {
			return
		}
		keys = append(keys, written.Keys...)
		if !isOwned {
			maker, isOwned = p.Maker, !written.Adds
		}
	}
	for _, e := range found.Entries {
		keys = append(keys, index.FactOf[parts](e)...)
		isGuessed = isGuessed || len(index.FactOf[parts](e)) == 0
	}
	if !isOwned && (isGuessed || len(found.Entries) == 0) {
		return
	}
	for _, key := range n.parts {
		if !keys.MayHave(key.text) {
			const message = "%s %q writes no key %q into Secret %q"
			help := offerKeys(key.text, keys)
			x.report(missingKey, key.at, help, message, maker.Kind, maker.Name, key.text, n.name.text)
		}
	}
}

func offerKeys(key string, keys secretkeys.Set) string {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	if near := suggest.Nearest(key, keys); near != "" && !secretkeys.IsPattern(near) {
		return suggest.Question(near)
	}
	if len(keys) > 8 || slices.Contains(keys, "") {
		return ""
	}
	return "the keys are " + strings.Join(keys, ", ")
}
