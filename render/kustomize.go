package render

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
)

// Under kustomize the output is not final: overlays and the last steps of the build still work on it.
// So it must be what kustomize's own namespace and images would leave, which differs from the final objects:
//
//   - Each object lists its previous IDs, by which generators, patches, replacements and references find it.
//   - The references that kustomize resolves at the end still name the target's original namespace.
//     It would not recognise a namespace in between, if an overlay moved the target again.
//   - Local-config objects are edited too, since replacements read them. kustomize drops them at the end.

func isInKustomize(o *manifest.Object) bool { return host.IsInKustomize(o.Node) }

// recordRename keeps the ID that an object had before a patch, if that has changed it.
func recordRename(object *manifest.Object, before host.ID) {
	if host.IDOf(object.Node) != before {
		host.AddPreviousID(object.Node, before)
	}
}

// forKustomize edits a copy of a patched tree. Its findings are those of the final objects, so none are kept.
func (r *run) forKustomize(patched *manifest.Parsed) *manifest.Parsed {
	tree := patched.Edit()
	parallel.Each(len(tree.Objects), func(i int) {
		object := tree.Objects[i]
		if object.ConfiguresTool() {
			return
		}
		kind := r.catalog.Lookup(object.GroupVersionKind)
		templates := pods.Find(object, kind)
		r.images.apply(object, templates)
		if r.move != nil {
			r.move.applyForKustomize(object, templates)
		}
		if r.config.Clean {
			clean(object, kind)
		}
	})
	return tree
}

func (m *move) applyForKustomize(object *manifest.Object, templates []pods.Template) {
	id := identityOf(object)
	// kustomize shows a namespaced object only the targets in its own namespace.
	seesTargets := m.arrives(id) || !m.isPlaced(id.kind)
	for _, ref := range reftable.Of(object, templates) {
		if ref.Move != nil && m.follows(ref, object) && (!seesTargets || !m.isResolvedByKustomize(ref, object)) {
			ref.Move(m.to)
		}
	}
	// Even what is in its place already gets the record, since references are resolved only to objects that have one.
	if seesTargets && isInKustomize(object) {
		host.AddPreviousID(object.Node, host.IDOf(object.Node))
	}
	if m.moves(id) {
		m.setNamespace(object)
		m.recordUnaffixedNames(object)
	}
}

// recordUnaffixedNames makes up for the order of a build. kustomize's own namespace comes before namePrefix and
// nameSuffix, and a function after them. So overlays expect the names without those in the new namespace too.
func (m *move) recordUnaffixedNames(object *manifest.Object) {
	id, previous := host.IDOf(object.Node), host.PreviousIDs(object.Node)
	unsuffixed := strings.TrimSuffix(id.Name, m.affixes.Suffix)
	for _, name := range slices.Compact([]string{strings.TrimPrefix(unsuffixed, m.affixes.Prefix), unsuffixed}) {
		if name != id.Name && slices.ContainsFunc(previous, func(id host.ID) bool { return id.Name == name }) {
			host.AddPreviousID(object.Node, host.ID{Kind: id.Kind, Namespace: id.Namespace, Name: name})
		}
	}
}

// resolvedByKustomize has the kinds in whose references kustomize sets the namespace too, each with the target's kind.
var resolvedByKustomize = map[string]string{
	"RoleBinding":                    reftable.ServiceAccount.Kind,
	"ClusterRoleBinding":             reftable.ServiceAccount.Kind,
	"MutatingWebhookConfiguration":   reftable.Service.Kind,
	"ValidatingWebhookConfiguration": reftable.Service.Kind,
}

func (m *move) isResolvedByKustomize(ref reftable.Ref, referrer *manifest.Object) bool {
	// This leaves out an empty namespace, and one that is spelt within a string, such as a user's name.
	hasField := ref.NamespaceNode != nil
	if resolvedByKustomize[referrer.Kind] != ref.Kind.Kind || hasField != (ref.Namespace != "") {
		return false
	}
	return m.resolvable[identity{kindName{ref.Kind, ref.Name}, ref.Namespace}]
}
