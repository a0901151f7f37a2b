package crossref

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/secretkeys"
)

// lookupInNamespace returns a look-up of the objects in the subject's namespace.
func lookupInNamespace(s *check.Subject) secretkeys.Lookup {
	return func(kind schema.GroupKind, name string) *yaml.Node {
		if e := s.Cluster.Only(kind, s.StoredNamespace, name); e != nil {
			return e.Object().Node
		}
		return nil
	}
}

func addWrittenKeys(s *check.Subject) {
	if written := secretkeys.WrittenFor(s.Object, lookupInNamespace(s)); written != nil {
		s.Keep(written)
	}
}

// isWritten reports whether a controller may add keys to a Secret, even to one that is in the input.
func isWritten(d dependency, found index.Resolution) bool {
	return d.kind == reftable.Secret && slices.ContainsFunc(found.Generated, func(g index.GeneratedObject) bool {
		return index.FactOf[*secretkeys.Written](g.Producer) != nil
	})
}

// examineWrittenKeys checks the keys that an object needs from a Secret that controllers write.
// Any other producer of that name is only a guess, and is ignored if a controller owns the Secret.
func (x *examination) examineWrittenKeys(d dependency, found index.Resolution) {
	if len(d.parts) == 0 || !isWritten(d, found) {
		return
	}
	var keys secretkeys.Set
	var producer *index.Entry
	var isOwned, isGuessed bool
	for _, g := range found.Generated {
		written := index.FactOf[*secretkeys.Written](g.Producer)
		if written == nil {
			isGuessed = true
			continue
		}
		if mayBeAmended(g.Producer) {
			return
		}
		keys = append(keys, written.Keys...)
		if !isOwned {
			producer = g.Producer
			isOwned = !written.Adds
		}
	}
	for _, e := range found.Entries {
		keys = append(keys, index.FactOf[parts](e)...)
		isGuessed = isGuessed || len(index.FactOf[parts](e)) == 0
	}
	if !isOwned && (isGuessed || len(found.Entries) == 0) {
		return
	}
	for _, key := range d.parts {
		if !keys.MayHave(key.text) {
			const message = "%s %q writes no key %q into Secret %q"
			help := suggestKey(key.text, keys)
			x.report(missingKey, key.at, help, message, producer.Kind, producer.Name, key.text, d.name.text)
		}
	}
}
