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
// So it must match what kustomize's own namespace and images would produce, which differs from the final objects:
//
//   - Each object lists its previous IDs, by which generators, patches, replacements and references find it.
//   - The references that kustomize resolves at the end still name the target's original namespace.
//     Kustomize would not recognize an intermediate namespace if an overlay moved the target again.
//   - Local-config objects are edited too, since replacements read them. kustomize drops them at the end.

func isInKustomize(o *manifest.Object) bool { return host.IsInKustomize(o.Node) }

// recordRename adds the ID that an object had before a patch to its previous IDs, if the patch changed it.
func recordRename(object *manifest.Object, before host.ID) {
	if host.IDOf(object.Node) != before {
		host.AddPreviousID(object.Node, before)
	}
}

// forKustomize returns a copy of a patched tree, edited for kustomize to go on with.
// It drops its findings, since editing the final objects reports the same ones.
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
	// Kustomize resolves a namespaced object's references only to targets in the same namespace.
	seesTargets := m.arrives(id) || !m.hasNamespace(id.kind)
	for _, ref := range reftable.Of(object, templates) {
		if ref.Move != nil && m.follows(ref, object) && (!seesTargets || !m.isResolvedByKustomize(ref, object)) {
			ref.Move(m.to)
		}
	}
	// An object that is already in the new namespace gets a previous ID too, since kustomize resolves
	// references only to objects that have one.
	if seesTargets && isInKustomize(object) {
		host.AddPreviousID(object.Node, host.IDOf(object.Node))
	}
	if m.moves(id) {
		m.setNamespace(object)
		m.recordUnaffixedNames(object)
	}
}

// recordUnaffixedNames compensates for the order of a build. Kustomize applies its own namespace before namePrefix
// and nameSuffix, but runs a function after them. So overlays also expect to find the object in the new namespace
// under its names without the prefix and the suffix.
func (m *move) recordUnaffixedNames(object *manifest.Object) {
	id := host.IDOf(object.Node)
	previous := host.PreviousIDs(object.Node)
	unsuffixed := strings.TrimSuffix(id.Name, m.affixes.Suffix)
	for _, name := range slices.Compact([]string{strings.TrimPrefix(unsuffixed, m.affixes.Prefix), unsuffixed}) {
		if name != id.Name && slices.ContainsFunc(previous, func(id host.ID) bool { return id.Name == name }) {
			host.AddPreviousID(object.Node, host.ID{Kind: id.Kind, Namespace: id.Namespace, Name: name})
		}
	}
}

// resolvedByKustomize lists the references whose namespace kustomize sets itself.
// It maps the referrer's kind to the target's kind.
var resolvedByKustomize = map[string]string{
	"RoleBinding":                    reftable.ServiceAccount.Kind,
	"ClusterRoleBinding":             reftable.ServiceAccount.Kind,
	"MutatingWebhookConfiguration":   reftable.Service.Kind,
	"ValidatingWebhookConfiguration": reftable.Service.Kind,
}

func (m *move) isResolvedByKustomize(ref reftable.Ref, referrer *manifest.Object) bool {
	// This excludes an empty namespace field, and a namespace inside a longer string, such as a user's name.
	hasField := ref.NamespaceNode != nil
	if resolvedByKustomize[referrer.Kind] != ref.Kind.Kind || hasField != (ref.Namespace != "") {
		return false
	}
	return m.resolvable[identity{kindName{ref.Kind, ref.Name}, ref.Namespace}]
}
