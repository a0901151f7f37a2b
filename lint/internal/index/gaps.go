package index

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
)

// gaps has the namespaces into which a cluster's units deploy objects that are not at hand.
// The empty one is for a unit that may deploy into any.
type gaps map[string]bool

func gapsOf(units []*unit.Unit) gaps {
	all := gaps{}
	for _, u := range units {
		switch {
		case isWhole(u):
		case placeholder.In(u.Namespace, placeholder.Any):
			all[""] = true
		default:
			all[u.Namespace] = true
		}
	}
	return all
}

func isWhole(u *unit.Unit) bool { return u.Missing == unit.Nothing && !u.LacksValuesFile }

// HasGap reports whether a unit that could not be built, such as a chart that is not pulled, may put objects
// into a namespace. Any such unit may make cluster-scoped ones, for which the namespace is empty.
func (c *Complete) HasGap(namespace string) bool {
	return c.gaps[namespace] || c.gaps[""] || namespace == "" && len(c.gaps) > 0
}

// IsKnownInFull reports whether all objects of a namespace are at hand, as far as an object that refers to it can tell.
// Only then does it count that one is absent. The namespace is empty for cluster-scoped objects.
func (c *Complete) IsKnownInFull(referrer *Entry, namespace string) bool {
	isPlatforms := namespace == metav1.NamespaceSystem ||
		strings.HasPrefix(namespace, "openshift-") && namespace != referrer.ScopedNamespace()
	return !isPlatforms && !c.HasGap(namespace) && !c.isForeign(referrer, namespace) && !c.IsPart(referrer)
}

// isForeign reports whether the input puts nothing into a namespace, which is then managed elsewhere.
func (c *Complete) isForeign(referrer *Entry, namespace string) bool {
	return namespace != "" && namespace != referrer.ScopedNamespace() && !c.Populates(namespace)
}
