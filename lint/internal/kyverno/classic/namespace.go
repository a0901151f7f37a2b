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
func (n namespaces) contain(r *policy.Request) answer {
	if r.Namespace == "" {
		return n.containUnnamed()
	}
	if !r.NamespaceKnown {
		if n.Selector.Size() == 0 && (len(n.Names) == 0 || slices.Contains(n.Names, "*")) {
			return yes
		}
		return maybe(policy.ErrOpenNamespace)
	}
	byName := isAmong(n.Names, r.Namespace)
	if byName == no || n.Selector.Size() == 0 {
		return byName
	}
	namespace, notAtHand := r.NamespaceObject()
	selector := policy.ByNameOnly(n.Selector)
	if notAtHand == nil || selector.Size() == n.Selector.Size() {
		return byName.and(hasLabels(n.Selector, namespace.Labels))
	}
	return byName.and(hasLabels(selector, namespace.Labels)).and(maybe(notAtHand))
}

func (n namespaces) containUnnamed() answer {
	return isAmong(n.Names, "").and(hasLabels(n.Selector, nil))
}

// include is contain for where a policy applies. An open namespace is not one of those that are merely left out.
func (n namespaces) include(r *policy.Request) answer {
	result := n.contain(r)
	if errors.Is(result.unknown, policy.ErrOpenNamespace) && n.containUnnamed() == yes {
		return yes
	}
	return result
}

// exempt is the same for where it does not apply.
func (n namespaces) exempt(r *policy.Request) answer {
	result := n.contain(r)
	if errors.Is(result.unknown, policy.ErrOpenNamespace) && n.containUnnamed() != yes {
		return no
	}
	return result
}
