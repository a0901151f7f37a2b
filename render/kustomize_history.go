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
	for _, r := range objects {
		if r.history != nil {
			hosted = append(hosted, r)
			present[r.identity] = true
		}
	}
	m.affixes = sharedAffixes(hosted)
	m.resolvable = map[identity]bool{}
	for _, r := range hosted {
		if r.kind == reftable.Namespace || !m.arrives(r.identity) {
			continue
		}
		ids := append(slices.Clip(r.history.previous), host.ID{Namespace: r.namespace, Name: r.name})
		for _, named := range ids {
			target := kindName{r.kind, named.Name}
			for _, placed := range ids {
				if id := (identity{target, placed.Namespace}); id.namespace != m.to && !present[id] {
					m.leaving.add(id)
				}
			}
			if !r.dropped {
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
	for _, r := range hosted {
		if !host.TakesAffixes(r.kind.Kind) {
			continue
		}
		if first {
			shared = r.history.affixes
			first = false
		}
		if r.history.affixes.Prefix != shared.Prefix {
			shared.Prefix = ""
		}
		if r.history.affixes.Suffix != shared.Suffix {
			shared.Suffix = ""
		}
	}
	return shared
}
