package index

import (
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// gaps describes the units of a cluster whose objects are not all at hand.
type gaps struct {
	// namespaces are those that they deploy into. The empty one is for a unit that may deploy into any.
	namespaces map[string]bool
	// words gives those of their deployers' specs, which have the values of their charts.
	words func() map[string]bool
}

func gapsOf(units []*unit.Unit) gaps {
	units = slices.DeleteFunc(slices.Clone(units), func(u *unit.Unit) bool { return isWhole(u) || deploysNothing(u) })
	namespaces := map[string]bool{}
	for _, u := range units {
		if placeholder.In(u.Namespace, placeholder.Any) {
			namespaces[""] = true
		} else {
			namespaces[u.Namespace] = true
		}
	}
	return gaps{namespaces, sync.OnceValue(func() map[string]bool { return wordsOfDeployers(units) })}
}

func wordsOfDeployers(units []*unit.Unit) map[string]bool {
	words := map[string]bool{}
	for _, u := range units {
		if u.Deployer == nil {
			continue
		}
		text := strings.Join(yamlnode.Texts(u.Deployer.Get("spec")), " ")
		for _, word := range nameLike().FindAllString(text, -1) {
			words[word] = true
		}
	}
	return words
}

func isWhole(u *unit.Unit) bool { return u.Missing == unit.Nothing && !u.LacksValuesFile }

// deploysNothing reports whether a unit's deployer is at fault and leads to no files, as with a path that does not
// exist. Nothing that could be pulled would then add objects. A typo would hide those of the folder that was meant.
func deploysNothing(u *unit.Unit) bool {
	hidesObjects := func(f finding.Finding) bool {
		return f.Rule() != finding.GitOpsInvalid || suggest.IsQuestion(f.Help())
	}
	hasFiles := len(u.Sources)+len(u.Reads)+len(u.Wants) > 0
	isRelease := u.Deployer != nil && u.Deployer.GroupKind() == deployer.HelmRelease
	return !hasFiles && !isRelease && len(u.Findings) > 0 && !slices.ContainsFunc(u.Findings, hidesObjects)
}

// HasGap reports whether a unit that could not be built, such as a chart that is not pulled, may put objects
// into a namespace. Any such unit may make cluster-scoped ones, for which the namespace is empty.
func (c *Complete) HasGap(namespace string) bool {
	open := c.gaps.namespaces
	return open[namespace] || open[""] || namespace == "" && len(open) > 0
}

// GapsMention reports whether a word is among the values of a unit that could not be built.
func (c *Complete) GapsMention(word string) bool { return c.gaps.words()[word] }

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
