// Package gatewayapi models what Gateway API lets a route attach to, and refer to in another namespace.
// A value that is filled in later is assumed to match.
package gatewayapi

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// The API's groups.
const (
	Group             = "gateway.networking.k8s.io"
	ExperimentalGroup = "gateway.networking.x-k8s.io"
)

// HasListeners reports whether a kind is a Gateway or a ListenerSet.
func HasListeners(kind schema.GroupKind) bool {
	return kind.Group == Group && (kind.Kind == "Gateway" || kind.Kind == "ListenerSet") ||
		kind.Group == ExperimentalGroup && kind.Kind == "XListenerSet"
}

// Parent is a Gateway or a ListenerSet.
type Parent struct {
	Listeners []Listener
	// ListenerSets says from which namespaces a ListenerSet may attach to it.
	ListenerSets Namespaces
}

// Listener is one listener of a Parent.
type Listener struct {
	Name, Port, Protocol, Hostname string
	// Kinds lists the kinds of route that may attach. It is empty if the protocol decides.
	Kinds []schema.GroupKind
	// Routes says from which namespaces a route may attach.
	Routes Namespaces
}

// Namespaces is the set of namespaces from which a parent accepts attachments.
type Namespaces struct {
	From     string
	Selector metav1.LabelSelector
}

// The values of From.
const (
	FromSame     = "Same"
	FromSelector = "Selector"
	FromNone     = "None"
)

// ParentOf reads the spec of a Gateway or a ListenerSet.
func ParentOf(spec *yaml.Node) *Parent {
	parent := &Parent{ListenerSets: namespacesOf(yamlnode.Get(spec, "allowedListeners"), FromNone)}
	for _, n := range yamlnode.Items(yamlnode.Get(spec, "listeners")) {
		listener := Listener{
			Name:     yamlnode.TextAt(n, "name"),
			Port:     yamlnode.TextAt(n, "port"),
			Protocol: yamlnode.TextAt(n, "protocol"),
			Hostname: yamlnode.TextAt(n, "hostname"),
			Routes:   namespacesOf(yamlnode.Get(n, "allowedRoutes"), FromSame),
		}
		for _, kind := range yamlnode.Items(yamlnode.Get(n, "allowedRoutes", "kinds")) {
			listener.Kinds = append(listener.Kinds, KindOf(kind, schema.GroupKind{Group: Group}))
		}
		parent.Listeners = append(parent.Listeners, listener)
	}
	return parent
}

func namespacesOf(allowed *yaml.Node, byDefault string) Namespaces {
	namespaces := Namespaces{From: cmp.Or(yamlnode.TextAt(allowed, "namespaces", "from"), byDefault)}
	if selector := yamlnode.Get(allowed, "namespaces", "selector"); selector != nil {
		yamlnode.Decode(selector, &namespaces.Selector)
	}
	return namespaces
}

// KindOf reads the group and the kind of a reference, each of which has a default.
func KindOf(reference *yaml.Node, byDefault schema.GroupKind) schema.GroupKind {
	kind := schema.GroupKind{Group: byDefault.Group, Kind: cmp.Or(yamlnode.TextAt(reference, "kind"), byDefault.Kind)}
	if group := yamlnode.Get(reference, "group"); !yamlnode.IsNull(group) {
		kind.Group = group.Value
	}
	if kind.Group == "core" { // several implementations accept this for the empty group
		kind.Group = ""
	}
	return kind
}

// routeKinds lists the kinds of route that each standard protocol carries. Others are up to the implementation.
var routeKinds = map[string][]string{
	"HTTP":  {"HTTPRoute", "GRPCRoute"},
	"HTTPS": {"HTTPRoute", "GRPCRoute"},
	"TLS":   {"TLSRoute", "TCPRoute"},
	"TCP":   {"TCPRoute"},
	"UDP":   {"UDPRoute"},
}

// Carries reports whether the listener's protocol suits a kind of route.
func (l Listener) Carries(route schema.GroupKind) bool {
	kinds, isStandard := routeKinds[l.Protocol]
	return !isStandard || slices.Contains(kinds, route.Kind)
}

// Allows reports whether allowedRoutes permits a kind of route.
func (l Listener) Allows(route schema.GroupKind) bool {
	fits := func(kind schema.GroupKind) bool { return mayBeKind(kind, route) }
	return len(l.Kinds) == 0 || slices.ContainsFunc(l.Kinds, fits)
}

// Serves reports whether the listener has a host name in common with a route.
func (l Listener) Serves(hostnames []string) bool {
	return l.Hostname == "" || len(hostnames) == 0 || slices.ContainsFunc(hostnames, func(hostname string) bool {
		return covers(l.Hostname, hostname) || covers(hostname, l.Hostname)
	})
}

// covers reports whether a name is the other, or a wildcard for it. A wildcard matches one label or more.
func covers(name, other string) bool {
	suffix, isWildcard := strings.CutPrefix(name, "*")
	return MayEqual(name, other) || isWildcard && strings.HasSuffix(other, suffix)
}

// MayEqual reports whether two values are the same, or may be once they are filled in.
func MayEqual(a, b string) bool {
	return a == b || placeholder.In(a, placeholder.Any) || placeholder.In(b, placeholder.Any)
}

func mayBeKind(a, b schema.GroupKind) bool {
	return MayEqual(a.Group, b.Group) && MayEqual(a.Kind, b.Kind)
}
