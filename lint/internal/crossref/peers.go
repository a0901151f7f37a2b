package crossref

import (
	"slices"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// peer selects pods in one namespace, or in every namespace if that is empty.
type peer struct {
	selector
	namespace string
}

type (
	// namedPorts is a fact: a NetworkPolicy's rule opens ports, by name, on some pods.
	namedPorts struct {
		names []marked
		peers []*peer
	}
	// splitPeer is a fact: a rule has pods of its own namespace as one peer, and whole namespaces as the next.
	// That is what a stray dash makes of one peer that was meant to have both selectors.
	splitPeer struct{ subject, pods *peer }
)

func (m *marks) addPeers(s *check.Subject) {
	if !s.Is("networking.k8s.io", "NetworkPolicy") {
		return
	}
	subject := m.peerOf(s, s.Get("spec"))
	for _, rule := range yamlnode.Items(s.Get("spec", "ingress")) {
		m.addSplitPeers(s, subject, yamlnode.Items(yamlnode.Get(rule, "from")))
		if names := m.portNamesOf(rule); len(names) > 0 {
			s.Keep(&namedPorts{names, []*peer{subject}})
		}
	}
	for _, rule := range yamlnode.Items(s.Get("spec", "egress")) {
		to := yamlnode.Items(yamlnode.Get(rule, "to"))
		m.addSplitPeers(s, subject, to)
		ports := &namedPorts{names: m.portNamesOf(rule)}
		isBlock := func(n *yaml.Node) bool { return yamlnode.Get(n, "ipBlock") != nil }
		if len(ports.names) == 0 || len(to) == 0 || slices.ContainsFunc(to, isBlock) { // the peers may be any pods
			continue
		}
		for _, n := range to {
			ports.peers = append(ports.peers, m.peerOf(s, n))
		}
		s.Keep(ports)
	}
}

func (m *marks) portNamesOf(rule *yaml.Node) (names []marked) {
	yamlnode.Select(rule, []string{"ports", "*", "port"}, func(port *yaml.Node) {
		if isPortName(port) {
			names = append(names, m.mark(port))
		}
	})
	return names
}

func (m *marks) peerOf(s *check.Subject, n *yaml.Node) *peer {
	p := &peer{namespace: s.ScopedNamespace}
	if pods := yamlnode.Get(n, "podSelector"); pods != nil {
		p.at = m.mark(pods).at
		yamlnode.Decode(pods, &p.LabelSelector)
	}
	if namespaces := yamlnode.Get(n, "namespaceSelector"); !yamlnode.IsNull(namespaces) {
		p.namespace = yamlnode.TextAt(namespaces, "matchLabels", corev1.LabelMetadataName)
	}
	return p
}

func (p *peer) isEveryPod() bool { return len(p.MatchLabels)+len(p.MatchExpressions) == 0 }

func (m *marks) addSplitPeers(s *check.Subject, subject *peer, peers []*yaml.Node) {
	hasOnly := func(i int, key string) bool {
		return i >= 0 && i < len(peers) && slices.Equal(yamlnode.Keys(peers[i]), []string{key})
	}
	for i, n := range peers {
		if hasOnly(i, "podSelector") && (hasOnly(i-1, "namespaceSelector") || hasOnly(i+1, "namespaceSelector")) {
			s.Keep(&splitPeer{subject, m.peerOf(s, n)})
		}
	}
}

// hasAllPods reports whether the input has every pod that a peer can select.
func (x *examination) hasAllPods(p *peer) bool {
	isAnywhere := p.namespace == "" && x.entry.ScopedNamespace() != ""
	isBroad := p.isEveryPod() && (isAnywhere || x.HasOperatorResource(index.Any, p.namespace))
	return !isBroad && x.IsKnownInFull(x.entry, p.namespace) && !x.MayLack(x.entry, "containers")
}

// injectedPorts are those of the sidecars that Istio, Linkerd and Dapr add to a pod.
var injectedPorts = []string{
	"http-envoy-prom", "linkerd-proxy", "linkerd-admin", "dapr-http", "dapr-grpc", "dapr-internal", "dapr-metrics",
}

func (n *namedPorts) examine(x *examination) {
	var names []string
	hasAll := true
	for _, p := range n.peers {
		pods := selected(x.pods(), &p.selector, p.namespace, true)
		if len(pods) == 0 || len(pods) > index.MaxCandidates || x.mayMatchUnseen(&p.selector, x.pods(), p.namespace) {
			return
		}
		for _, pod := range pods {
			if pod.Ports == nil {
				return
			}
			names = append(names, pod.Ports...)
		}
		hasAll = hasAll && x.hasAllPods(p)
	}
	if slices.ContainsFunc(names, isFilledInLater) {
		return
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for _, port := range n.names {
		isAbsent := hasAll && !slices.Contains(names, port.text) && !slices.Contains(injectedPorts, port.text)
		if isAbsent || suggest.Typo(port.text, names) != "" {
			help := suggestAmong(port.text, names)
			x.report(missingPort, port.at, help, "no selected pod has a port named %q", port.text)
		}
	}
}

// examine reports the pod peer if it selects nothing, although the policy itself applies to some pods.
func (split *splitPeer) examine(x *examination) {
	p := split.pods
	selects := func(p *peer) bool { return len(selected(x.pods(), &p.selector, p.namespace, false)) > 0 }
	isEmpty := !selects(p) && x.hasAllPods(p) && !x.mayMatchUnseen(&p.selector, x.pods(), p.namespace)
	if isEmpty && selects(split.subject) {
		const message = "the peer matches no pod in this namespace, and the peer beside it admits whole namespaces"
		const help = "to admit only these pods of those namespaces, drop the dash between the two selectors"
		x.report(EmptySelector, p.at, help, message)
	}
}
