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

// unbuiltUnits describes the units of a cluster that could not be built completely, so that some objects are unknown.
type unbuiltUnits struct {
	// namespaces contains their target namespaces. The empty string is for a unit that may deploy into any.
	namespaces map[string]bool
	// words returns the words in their deployers' specs, which include the values of their charts.
	words func() map[string]bool
}

func unbuiltUnitsOf(units []*unit.Unit) unbuiltUnits {
	hidesNothing := func(u *unit.Unit) bool { return isFullyBuilt(u) || deploysNothing(u) }
	units = slices.DeleteFunc(slices.Clone(units), hidesNothing)
	namespaces := map[string]bool{}
	for _, u := range units {
		if placeholder.In(u.Namespace, placeholder.Any) {
			namespaces[""] = true
		} else {
			namespaces[u.Namespace] = true
		}
	}
	return unbuiltUnits{namespaces, sync.OnceValue(func() map[string]bool { return wordsOfDeployers(units) })}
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

func isFullyBuilt(u *unit.Unit) bool { return u.Missing == unit.Nothing && !u.LacksValuesFile }

// deploysNothing reports whether a unit's deployer is invalid and leads to no files, as with a path that does not
// exist. Pulling could then add no objects. A typo in the path does not count: it hides the folder that was meant.
func deploysNothing(u *unit.Unit) bool {
	hidesObjects := func(f finding.Finding) bool {
		return f.Rule() != finding.GitOpsInvalid || suggest.IsQuestion(f.Help())
	}
	hasFiles := len(u.Sources)+len(u.Reads)+len(u.RemoteItems) > 0
	isRelease := u.Deployer != nil && u.Deployer.GroupKind() == deployer.HelmRelease
	return !hasFiles && !isRelease && len(u.Findings) > 0 && !slices.ContainsFunc(u.Findings, hidesObjects)
}

// HasUnbuiltUnit reports whether a unit that could not be built, such as a chart that is not pulled, may put objects
// into a namespace. The empty namespace asks about cluster-scoped objects, which any such unit may create.
func (c *Complete) HasUnbuiltUnit(namespace string) bool {
	targets := c.unbuilt.namespaces
	return targets[namespace] || targets[""] || namespace == "" && len(targets) > 0
}

// UnbuiltUnitsMention reports whether a word is among the values of a unit that could not be built.
func (c *Complete) UnbuiltUnitsMention(word string) bool { return c.unbuilt.words()[word] }

// IsKnownInFull reports whether the input has all objects of a namespace, from the point of view of a referrer.
// Only then is it a fault that an object is absent. The namespace is empty for cluster-scoped objects.
func (c *Complete) IsKnownInFull(referrer *Entry, namespace string) bool {
	belongsToOpenShift := strings.HasPrefix(namespace, "openshift-") && namespace != referrer.ScopedNamespace()
	if namespace == metav1.NamespaceSystem || belongsToOpenShift {
		return false
	}
	return !c.HasUnbuiltUnit(namespace) && !c.isForeign(referrer, namespace) && !c.IsInPartialInput(referrer)
}

// isForeign reports whether the input puts nothing into a namespace, which is then managed elsewhere.
func (c *Complete) isForeign(referrer *Entry, namespace string) bool {
	return namespace != "" && namespace != referrer.ScopedNamespace() && !c.Populates(namespace)
}
