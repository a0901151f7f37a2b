package crossref

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatewayapi"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// crossNamespaceRef is a fact: an object refers to another namespace, where a ReferenceGrant must allow that.
type crossNamespaceRef struct {
	target index.Ref
	at     mark
}

// grantedFields maps each field whose references need a grant to the kind that it refers to by default.
var grantedFields = map[string]schema.GroupKind{
	"backendRef":           reftable.Service,
	"backendRefs":          reftable.Service,
	"certificateRefs":      reftable.Secret,
	"clientCertificateRef": reftable.Secret,
	"caCertificateRefs":    reftable.Secret,
}

// envoyPolicies are the kinds of Envoy Gateway that also honour ReferenceGrants.
var envoyPolicies = []string{"SecurityPolicy", "EnvoyExtensionPolicy", "ClientTrafficPolicy"}

func needsGrants(s *check.Subject) bool {
	if s.Group == "gateway.envoyproxy.io" {
		return slices.Contains(envoyPolicies, s.Kind)
	}
	if !isRoute(s.GroupKind()) {
		return gatewayapi.HasListeners(s.GroupKind())
	}
	// A mesh's route, whose parents are Services, may send to any namespace.
	parents := yamlnode.Items(s.Get("spec", "parentRefs"))
	isGateway := func(n *yaml.Node) bool { return yamlnode.TextAt(n, "kind") != "Service" }
	return len(parents) == 0 || slices.ContainsFunc(parents, isGateway)
}

func (m *marks) addCrossNamespaceRefs(s *check.Subject) {
	if s.GroupKind() == gatewayapi.GrantKind {
		s.Keep(gatewayapi.GrantOf(s.Get("spec")))
	}
	if !needsGrants(s) || s.ScopedNamespace == "" {
		return
	}
	yamlnode.Walk(s.Get("spec"), func(key string, n *yaml.Node) bool {
		kind, needsGrant := grantedFields[key]
		name := yamlnode.Get(n, "name")
		namespace := yamlnode.TextAt(n, "namespace")
		crosses := namespace != "" && !gatewayapi.MayEqual(namespace, s.ScopedNamespace)
		if needsGrant && crosses && yamlnode.Text(name) != "" {
			target := index.Ref{GroupKind: gatewayapi.KindOf(n, kind), Namespace: namespace, Name: name.Value}
			s.Keep(&crossNamespaceRef{target, m.mark(name).at})
		}
		return true
	})
}

func (c *crossNamespaceRef) examine(x *examination) {
	from := gatewayapi.End{Kind: x.entry.GroupKind(), Name: x.entry.ScopedNamespace()}
	to := gatewayapi.End{Kind: c.target.GroupKind, Name: c.target.Name}
	permits := func(e *index.Entry) bool {
		grant := index.FactOf[*gatewayapi.Grant](e)
		return grant != nil && grant.Permits(from, to)
	}
	grants := x.Find(gatewayapi.GrantKind.Kind, index.Any, c.target.Namespace)
	if slices.ContainsFunc(grants, permits) || slices.ContainsFunc(grants, mayBeAmended) {
		return
	}
	help := nearGrant(grants, from, to)
	if help == "" && slices.ContainsFunc(x.Find(gatewayapi.GrantKind.Kind, index.Any, from.Name), permits) {
		help = fmt.Sprintf("a ReferenceGrant belongs in the target's namespace, and not in %q", from.Name)
	}
	if help == "" && x.hasAllGrants(c.target, grants) {
		help = fmt.Sprintf("it needs from: {group: %s, kind: %s, namespace: %s} and to: {group: %q, kind: %s}",
			from.Kind.Group, from.Kind.Kind, from.Name, to.Kind.Group, to.Kind.Kind)
	}
	if help != "" {
		const message = "no ReferenceGrant in namespace %q lets this %s refer to %s %q"
		x.report(notAllowed, c.at, help, message, c.target.Namespace, from.Kind.Kind, to.Kind.Kind, to.Name)
	}
}

// hasAllGrants reports whether the input is known to have every grant for a target.
func (x *examination) hasAllGrants(target index.Ref, grants []*index.Entry) bool {
	if x.MayLack(x.entry, gatewayapi.GrantKind.Kind) {
		return false
	}
	if x.IsKnownInFull(x.entry, target.Namespace) {
		state := x.Resolve(x.entry, target).State
		return state == index.Found || state == index.Generated
	}
	// If the input has its own grants for the target, a chart that is not pulled is unlikely to add more.
	isForTarget := func(e *index.Entry) bool {
		grant := index.FactOf[*gatewayapi.Grant](e)
		return grant != nil && gatewayapi.End{Kind: target.GroupKind, Name: target.Name}.IsAmong(grant.To)
	}
	return x.HasUnbuiltUnit(target.Namespace) &&
		!x.IsInPartialInput(x.entry) &&
		!x.UnbuiltUnitsMention(gatewayapi.GrantKind.Kind) &&
		slices.ContainsFunc(grants, isForTarget)
}

// nearGrant returns help if a grant would cover a reference but for a typo in one name.
func nearGrant(grants []*index.Entry, from, to gatewayapi.End) string {
	for _, e := range grants {
		grant := index.FactOf[*gatewayapi.Grant](e)
		if grant == nil {
			continue
		}
		for _, source := range grant.From {
			for _, target := range grant.To {
				switch {
				case source.Kind != from.Kind || target.Kind != to.Kind:
				case to.IsAmong(grant.To) && suggest.Typo(source.Name, []string{from.Name}) != "":
					return fmt.Sprintf("ReferenceGrant %q names the namespace %q", e.Name, source.Name)
				case from.IsAmong(grant.From) && suggest.Typo(target.Name, []string{to.Name}) != "":
					return fmt.Sprintf("ReferenceGrant %q names %s %q", e.Name, to.Kind.Kind, target.Name)
				}
			}
		}
	}
	return ""
}
