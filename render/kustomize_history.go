package render

import (
	"cmp"
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
)

// history is what kustomize has done to an object's identity so far.
type history struct {
	previous []host.ID
	affixes  host.Affixes
}

func historyOf(o *manifest.Object) *history {
	if !isInKustomize(o) {
		return nil
	}
	return &history{previous: host.PreviousIDs(o.Node), affixes: host.LastAffixes(o.Node)}
}

// addHistories lets references name an arriving object by any name and namespace that it has had.
// References still use the old names while a function runs, since kustomize updates them only at the end.
func (m *move) addHistories(objects []inputObject) {
	var hosted []inputObject
	present := map[identity]bool{}
	for _, obj := range objects {
		if obj.history != nil {
			hosted = append(hosted, obj)
			present[obj.identity] = true
		}
	}
	m.affixes = sharedAffixes(hosted)
	m.resolvable = map[identity]bool{}
	for _, obj := range hosted {
		if obj.kind == reftable.Namespace || !m.arrives(obj.identity) {
			continue
		}
		ids := append(slices.Clip(obj.history.previous), host.ID{Namespace: obj.namespace, Name: obj.name})
		for _, withName := range ids {
			target := kindName{obj.kind, withName.Name}
			for _, withNamespace := range ids {
				if id := (identity{target, withNamespace.Namespace}); id.namespace != m.to && !present[id] {
					m.leaving.add(id)
				}
			}
			if !obj.dropped {
				m.resolvable[identity{target, ""}] = true
				m.resolvable[identity{target, cmp.Or(ids[0].Namespace, "default")}] = true
			}
		}
	}
}

// sharedAffixes returns the prefix and the suffix that were added last to all objects.
// An affix that only some objects have comes from a base, not from the running kustomization.
func sharedAffixes(hosted []inputObject) (shared host.Affixes) {
	first := true
	for _, obj := range hosted {
		if !host.TakesAffixes(obj.kind.Kind) {
			continue
		}
		if first {
			shared = obj.history.affixes
			first = false
		}
		if obj.history.affixes.Prefix != shared.Prefix {
			shared.Prefix = ""
		}
		if obj.history.affixes.Suffix != shared.Suffix {
			shared.Suffix = ""
		}
	}
	return shared
}
