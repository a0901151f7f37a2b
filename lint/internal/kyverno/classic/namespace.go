package classic

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// namespaces are those that have one of the names and meet the selector. Either may be left out.
type namespaces struct {
	Names    []string              `json:"namespaces"`
	Selector *metav1.LabelSelector `json:"namespaceSelector"`
}

// contain takes a cluster-scoped object to be in a namespace without a name or labels, as Kyverno does.
func (n namespaces) contain(r *policy.Request) policy.Answer {
	if r.Namespace == "" {
		return n.containUnnamed()
	}
	if !r.NamespaceKnown {
		if n.Selector.Size() == 0 && (len(n.Names) == 0 || slices.Contains(n.Names, "*")) {
			return policy.Yes
		}
		return policy.Maybe(policy.ErrOpenNamespace)
	}
	byName := isAmong(n.Names, r.Namespace)
	if byName == policy.No || n.Selector.Size() == 0 {
		return byName
	}
	namespace, notAtHand := r.NamespaceObject()
	selector := policy.ByNameOnly(n.Selector)
	if notAtHand == nil || selector.Size() == n.Selector.Size() {
		return byName.And(hasLabels(n.Selector, namespace.Labels))
	}
	return byName.And(hasLabels(selector, namespace.Labels)).And(policy.Maybe(notAtHand))
}

func (n namespaces) containUnnamed() policy.Answer {
	return isAmong(n.Names, "").And(hasLabels(n.Selector, nil))
}

// include is contain for where a policy applies. An open namespace is not one of those that are merely left out.
func (n namespaces) include(r *policy.Request) policy.Answer {
	result := n.contain(r)
	if errors.Is(result.Unknown, policy.ErrOpenNamespace) && n.containUnnamed() == policy.Yes {
		return policy.Yes
	}
	return result
}

// exempt is the same for where it does not apply.
func (n namespaces) exempt(r *policy.Request) policy.Answer {
	result := n.contain(r)
	if errors.Is(result.Unknown, policy.ErrOpenNamespace) && n.containUnnamed() != policy.Yes {
		return policy.No
	}
	return result
}
