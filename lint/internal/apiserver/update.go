package apiserver

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// update is a manifest that is applied over its previous state.
type update struct {
	endpoint *endpoint
	request  Request
	// manifest is the request's object without the values that could not be decoded.
	manifest *yaml.Node
	previous *previousState
	// base has the faults and the conditional refusals that were found before the merge.
	base *Verdict
}

// judge applies the manifest in the request's mode. A refusal counts as the server's own only if both client-side and
// server-side apply meet one. Otherwise it is recorded for its mode.
func (u *update) judge() *Verdict {
	mode := u.request.Mode
	if mode == unit.Replacing || u.isRepeat() {
		return u.apply(mode)
	}
	first, second := unit.ServerSide, unit.ClientSide
	if mode == unit.ClientSide {
		first, second = second, first
	}
	verdict := u.apply(first)
	if !isRefused(verdict) && (mode != unit.UnknownMode || yamlnode.Equal(verdict.Before, verdict.After)) {
		return verdict
	}
	other := u.apply(second)
	switch {
	case isRefused(verdict) == isRefused(other):
		return verdict
	case isRefused(other):
		verdict.refuseIn(second, other.Errors...)
		return verdict
	case mode == unit.UnknownMode:
		other.refuseIn(first, verdict.Errors...)
		return other
	}
	verdict.refuseIn(first, verdict.Errors...)
	verdict.Errors = nil
	return verdict
}

func isRefused(verdict *Verdict) bool { return len(verdict.Errors) > 0 }

// isRepeat reports whether the previous state is this very manifest, so that there is nothing to merge.
func (u *update) isRepeat() bool {
	return !u.previous.live && yamlnode.Equal(u.request.Previous.Node, u.request.Object)
}

// apply judges the update in one apply mode.
func (u *update) apply(mode unit.ApplyMode) *Verdict {
	// Flux and Helm remove a key that has left a Secret's stringData, and kubectl keeps it.
	// If the removal is refused, the update is judged again as kubectl would send it.
	if yamlnode.Get(u.previous.owned, "stringData") != nil {
		removing := *u.previous
		removing.owned = withStringDataAsData(removing.owned)
		if verdict := u.send(u.merge(mode, &removing)); !isRefused(verdict) {
			return verdict
		}
	}
	return u.send(u.merge(mode, u.previous))
}

// merge returns the object that the server is asked to store.
func (u *update) merge(mode unit.ApplyMode, previous *previousState) *yaml.Node {
	if u.isRepeat() && u.endpoint.custom == nil {
		return previous.before
	}
	if u.isRepeat() || mode == unit.Replacing {
		return u.manifest
	}
	first, second := u.endpoint.mergeOnServer, u.endpoint.mergeOnClient
	if mode == unit.ClientSide {
		first, second = second, first
	}
	// Whatever keeps one mode from merging, such as a duplicate list key, is reported elsewhere.
	// The other mode then finds the remaining faults.
	merged, err := first(u.manifest, previous)
	if err != nil {
		merged, err = second(u.manifest, previous)
	}
	if err != nil {
		return u.manifest
	}
	if u.endpoint.custom != nil || mode == unit.ServerSide {
		restoreNulls(merged, u.manifest)
	}
	if u.endpoint.custom == nil && u.endpoint.kind.Kind == "Pod" {
		keepAddedTolerations(merged, previous)
	}
	return merged
}

// send takes a merged object through the server's steps.
func (u *update) send(merged *yaml.Node) *Verdict {
	verdict := *u.base
	verdict.Conditional = slices.Clone(verdict.Conditional)
	if object := u.compare(merged, &verdict); object != nil {
		u.endpoint.newWrite(u.request, object, u.previous.stored.DeepCopyObject(), &verdict).run()
	}
	return &verdict
}

// compare sets a verdict's Before and After. It returns the merged object, or nil if that cannot be decoded.
func (u *update) compare(merged *yaml.Node, verdict *Verdict) runtime.Object {
	object, _ := u.endpoint.decodeWithDefaults(merged)
	if object != nil {
		verdict.Before = u.previous.before
		verdict.After = u.endpoint.toComparableNode(object)
	}
	return object
}

// withoutFaults copies nodes without the fields that have faults, since a merge takes only what fits the schema.
func withoutFaults(n *yaml.Node, faults []yamlnode.Fault) *yaml.Node {
	if len(faults) == 0 {
		return n
	}
	faulty := map[*yaml.Node]bool{}
	for _, fault := range faults {
		faulty[fault.Node] = true
	}
	return withoutNodes(n, faulty)
}

func withoutNodes(n *yaml.Node, unwanted map[*yaml.Node]bool) *yaml.Node {
	kept := *n
	kept.Content = nil
	for _, item := range yamlnode.Items(n) {
		kept.Content = append(kept.Content, withoutNodes(item, unwanted))
	}
	for key, value := range yamlnode.Entries(n) {
		if !unwanted[value] {
			kept.Content = append(kept.Content, yamlnode.NewString(key), withoutNodes(value, unwanted))
		}
	}
	return &kept
}

// holdsForRepeat reports whether the verdict on a create also holds for applying the same manifest again.
//
// The server accepts any stored object back unchanged, and reports no more about it than when it was new. It may
// report less, so the verdict must be empty. Only a CEL rule that reads oldSelf can refuse a repeat. A manifest that
// was copied from a cluster is not a repeat, since its earlier self is treated as a live object in the merge.
func (e *endpoint) holdsForRepeat(request Request, verdict *Verdict) bool {
	admitted := verdict.Admitted
	reported := len(verdict.Faults) + len(verdict.Errors) + len(verdict.Conditional) + len(verdict.Warnings) +
		len(admitted.Refusals) + len(admitted.Conditional) + len(admitted.Charges)
	return reported == 0 && !e.hasTransitionRules && !isLive(&manifest.Object{Node: request.Object})
}

func hasTransitionRules(schema *structuralschema.Structural) (found bool) {
	readsOld := func(rule apiextensionsv1.ValidationRule) bool { return strings.Contains(rule.Rule, "oldSelf") }
	visitor := structuralschema.Visitor{Structural: func(s *structuralschema.Structural) (changed bool) {
		found = found || slices.ContainsFunc(s.XValidations, readsOld)
		return false
	}}
	visitor.Visit(schema)
	return found
}
