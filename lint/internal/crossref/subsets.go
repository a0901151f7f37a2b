package crossref

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

const (
	istioNetworking = "networking.istio.io"
	destinationRule = "DestinationRule"
)

type (
	// subsets is a fact: a DestinationRule defines these subsets of a host.
	subsets struct {
		host  meshHost
		names []string
	}
	// subsetUse is a fact: a VirtualService sends traffic to a subset.
	subsetUse struct {
		host meshHost
		name marked
	}
)

// meshHost is a host in Istio's configuration: a Service, whose namespace may be unknown, or another name or wildcard.
type meshHost struct {
	name, namespace string
	isService       bool
}

// meshHostOf parses a host as Istio does, for which only a name without a dot is the short name of a Service.
func meshHostOf(host, ownNamespace string) meshHost {
	switch labels := strings.Split(host, "."); {
	case strings.HasPrefix(host, "*"):
	case len(labels) == 1:
		return meshHost{host, ownNamespace, true}
	case len(labels) > 3 && labels[2] == "svc":
		return meshHost{labels[0], labels[1], true}
	}
	return meshHost{name: host}
}

// mayCover reports whether a DestinationRule for h may apply to traffic for another host.
func (h meshHost) mayCover(other meshHost) bool {
	suffix, isWildcard := strings.CutPrefix(h.name, "*")
	switch {
	case isFilledInLater(h.name + h.namespace):
		return true
	case !isWildcard:
		return h.name == other.name && (h.namespace == other.namespace || h.namespace == "" || other.namespace == "")
	case !other.isService:
		return strings.HasSuffix(other.name, suffix)
	}
	if start, _, isInCluster := strings.Cut(suffix, ".svc."); isInCluster {
		return other.namespace == "" || strings.HasSuffix(other.name+"."+other.namespace, start)
	}
	return strings.HasSuffix(".cluster.local", suffix)
}

func (m *marks) addSubsets(s *check.Subject) {
	hostIn := func(n *yaml.Node) meshHost { return meshHostOf(yamlnode.TextAt(n, "host"), s.ScopedNamespace) }
	switch {
	case s.Is(istioNetworking, destinationRule):
		s.Keep(subsets{hostIn(s.Get("spec")), textsIn(s.Node, "spec/subsets/*/name")})
	case s.Is(istioNetworking, "VirtualService"):
		yamlnode.Walk(s.Get("spec"), func(key string, n *yaml.Node) bool {
			name := yamlnode.Get(n, "subset")
			if (key == "destination" || key == "mirror") && yamlnode.Text(name) != "" {
				s.Keep(&subsetUse{hostIn(n), m.mark(name)})
			}
			return true
		})
	}
}

func (u *subsetUse) mayBeIn(e *index.Entry) bool {
	rule := index.FactOf[subsets](e)
	mayBeIt := func(name string) bool { return name == u.name.text || isFilledInLater(name) }
	return rule.host.mayCover(u.host) && (slices.ContainsFunc(rule.names, mayBeIt) || mayBeAmended(e))
}

// examine searches the DestinationRules of all namespaces, since which one applies depends on the client.
func (u *subsetUse) examine(x *examination) {
	if u.host.name == "" || isFilledInLater(u.host.name+u.host.namespace+u.name.text) {
		return
	}
	namespace := cmp.Or(u.host.namespace, x.entry.ScopedNamespace())
	local := x.Find(destinationRule, index.Any, namespace)
	all := x.Find(destinationRule, index.Any, "")
	// The rule is usually in the Service's namespace, so searching there first is faster.
	if slices.ContainsFunc(local, u.mayBeIn) || slices.ContainsFunc(all, u.mayBeIn) {
		return
	}
	var defined []string
	hasRule := false
	for _, e := range all {
		if rule := index.FactOf[subsets](e); rule.host.mayCover(u.host) {
			defined = append(defined, rule.names...)
			hasRule = true
		}
	}
	isAbsent := x.IsKnownInFull(x.entry, namespace) && x.IsKnownInFull(x.entry, x.entry.ScopedNamespace()) &&
		!x.MayLack(x.entry, destinationRule)
	if !isAbsent && suggest.Typo(u.name.text, defined) == "" {
		return
	}
	help := suggestAmong(u.name.text, slices.Compact(slices.Sorted(slices.Values(defined))))
	switch {
	case !hasRule:
		help = "none is for that host; " + check.MadeElsewhereHelp
	case len(defined) == 0:
		help = "the one for that host has no subsets"
	}
	x.report(missingObject, u.name.at, help, "no DestinationRule defines the subset %q of %q", u.name.text, u.host.name)
}
