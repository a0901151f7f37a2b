package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// deletionScope is a namespace or a custom kind. Deleting one deletes all its objects, even those marked to stay.
type deletionScope struct {
	cluster, namespace string
	kind               schema.GroupKind
}

// scopeDefinedBy returns the scope that an object defines, if it is a Namespace or a CRD.
func scopeDefinedBy(e *index.Entry) (_ deletionScope, isScope bool) {
	switch {
	case e.GroupKind() == namespaceKind:
		return deletionScope{cluster: clusterOf(e), namespace: e.Name}, true
	case e.Definition != nil && e.Definition.CRD != nil:
		return deletionScope{cluster: clusterOf(e), kind: e.Definition.GroupKind}, true
	}
	return deletionScope{}, false
}

// scopesOf returns the two scopes that an object is in.
func scopesOf(e *index.Entry) (namespace, kind deletionScope) {
	namespace = deletionScope{cluster: clusterOf(e), namespace: e.StoredNamespace()}
	kind = deletionScope{cluster: clusterOf(e), kind: e.GroupKind()}
	return namespace, kind
}

// clusterOf returns the name of an object's cluster. A unit that is judged alone counts as a cluster of its own.
func clusterOf(e *index.Entry) string { return cmp.Or(e.Unit().Cluster, e.Unit().Name) }

// scopesIn lists the Namespaces and CRDs of the previous state.
func scopesIn(previous []*previousUnit) map[deletionScope][]*index.Entry {
	scopes := map[deletionScope][]*index.Entry{}
	for _, before := range previous {
		for _, o := range before.objects {
			if scope, isScope := scopeDefinedBy(o.namesakes[0]); isScope {
				scopes[scope] = append(scopes[scope], o.namesakes[0])
			}
		}
	}
	return scopes
}

// whyScopeMayBeDeleted returns a reason if a controller may delete a previous object's Namespace or CRD, even briefly.
func (p *Pairs) whyScopeMayBeDeleted(previous *index.Entry) string {
	namespace, kind := scopesOf(previous)
	for _, scope := range slices.Concat(p.scopes[namespace], p.scopes[kind]) {
		if p.whyMayDelete(scope.Unit(), identityOf(scope), scope.Object()) != "" {
			return p.resourceOf(scope).String() + " may be deleted with all its objects"
		}
	}
	return ""
}

// deletedScopes returns the Namespaces and CRDs that are deleted for good.
func deletedScopes(removals []removal) map[deletionScope]*finding.Resource {
	deleted := map[deletionScope]*finding.Resource{}
	for _, r := range removals {
		if scope, isScope := scopeDefinedBy(r.Entry); isScope && r.whyKept == "" {
			deleted[scope] = r.resource
		}
	}
	return deleted
}
