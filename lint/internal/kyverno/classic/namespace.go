package classic

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// namespaces selects the namespaces that have one of the names and match the selector. Either may be left out.
type namespaces struct {
	Names    []string              `json:"namespaces"`
	Selector *metav1.LabelSelector `json:"namespaceSelector"`
}

// contains decides whether the request's namespace is selected. Like Kyverno, it treats a cluster-scoped object as
// being in a namespace without a name or labels.
func (n namespaces) contains(r *policy.Request) policy.Answer {
	if r.Namespace == "" {
		return n.containsUnnamed()
	}
	if !r.NamespaceKnown {
		if n.Selector.Size() == 0 && (len(n.Names) == 0 || slices.Contains(n.Names, "*")) {
			return policy.Yes
		}
		return policy.Maybe(policy.ErrOpenNamespace)
	}
	byName := matchesAnyWildcard(n.Names, r.Namespace)
	if byName == policy.No || n.Selector.Size() == 0 {
		return byName
	}
	namespace, unknown := r.NamespaceObject()
	selector := policy.ByNameOnly(n.Selector)
	if unknown == nil || selector.Size() == n.Selector.Size() {
		return byName.And(hasLabels(n.Selector, namespace.Labels))
	}
	return byName.And(hasLabels(selector, namespace.Labels)).And(policy.Maybe(unknown))
}

func (n namespaces) containsUnnamed() policy.Answer {
	return matchesAnyWildcard(n.Names, "").And(hasLabels(n.Selector, nil))
}

// includes is like contains, for the namespaces in which a policy applies. If the selection only excludes some
// namespaces, an open namespace is assumed to be included.
func (n namespaces) includes(r *policy.Request) policy.Answer {
	result := n.contains(r)
	if errors.Is(result.Unknown, policy.ErrOpenNamespace) && n.containsUnnamed() == policy.Yes {
		return policy.Yes
	}
	return result
}

// exempts is like contains, for the namespaces in which a policy does not apply. If the selection asks for certain
// names or labels, an open namespace is assumed not to be exempt.
func (n namespaces) exempts(r *policy.Request) policy.Answer {
	result := n.contains(r)
	if errors.Is(result.Unknown, policy.ErrOpenNamespace) && n.containsUnnamed() != policy.Yes {
		return policy.No
	}
	return result
}
