package crossref

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// monitor is what a ServiceMonitor or a PodMonitor scrapes.
type monitor struct {
	selector
	// namespaces has only the empty one if the monitor looks in all.
	namespaces []string
}

func (g *gatherer) addMonitor(s *check.Subject) {
	if s.Group != "monitoring.coreos.com" || s.Kind != "ServiceMonitor" && s.Kind != "PodMonitor" {
		return
	}
	node, m := s.Get("spec", "selector"), &monitor{namespaces: textsAt(s.Get("spec", "namespaceSelector"), "matchNames")}
	yamlnode.Decode(node, &m.LabelSelector)
	if len(m.MatchLabels)+len(m.MatchExpressions) == 0 {
		return
	}
	if yamlnode.IsTrue(s.Get("spec", "namespaceSelector", "any")) {
		m.namespaces = []string{""}
	} else if len(m.namespaces) == 0 {
		m.namespaces = []string{s.ScopedNamespace}
	}
	for _, endpoint := range slices.Concat(yamlnode.Items(s.Get("spec", "endpoints")), yamlnode.Items(s.Get("spec", "podMetricsEndpoints"))) {
		if port := yamlnode.Get(endpoint, "port"); port != nil && isPortName(port) {
			m.ports = append(m.ports, g.mark(port))
		}
	}
	m.at = g.mark(node).at
	s.Keep(m)
}

func (v *inventory) examineMonitor(e *index.Entry, m *monitor) []problem {
	targets, noun := v.pods(), "pod"
	if e.Kind == "ServiceMonitor" {
		targets, noun = v.Labelled("Service", index.Any), "Service"
	}
	hasCandidates := false
	var matching []index.Target
	for _, namespace := range m.namespaces {
		// The cluster's own targets, and those in a namespace that the input leaves alone, are not at hand.
		isForeign := namespace == metav1.NamespaceSystem || namespace != "" && !v.Populates(namespace)
		if isForeign || placeholder.In(namespace, placeholder.Any) || v.mayMatchUnseen(&m.selector, targets, namespace) {
			return nil
		}
		hasCandidates = hasCandidates || len(targets.Find(index.Any, index.Any, namespace)) > 0
		matching = append(matching, selected(targets, &m.selector, namespace, len(m.ports) > 0)...)
	}
	if len(matching) > 0 {
		return missingPorts(&m.selector, matching, noun)
	}
	if elsewhere := selected(targets, &m.selector, "", false); len(elsewhere) > 0 {
		return []problem{matchesOnly(&m.selector, elsewhere[0].Owner)}
	}
	// Monitors are often kept apart from what they watch, or watch what an operator or a chart makes.
	if !hasCandidates || v.isPart(e) || slices.ContainsFunc(m.namespaces, v.hasOperator) {
		return nil
	}
	help := "all of its labels must be on one pod template"
	if noun == "Service" {
		help = "all of its labels must be in one Service's own metadata"
	}
	return []problem{{rule: emptySelector, at: m.at, message: fmt.Sprintf("the selector matches no %s in the input", noun), help: help}}
}

// hasOperator reports whether a custom resource may bring unseen objects into a namespace. An empty one stands for all.
func (v *inventory) hasOperator(namespace string) bool {
	return len(v.provided.Find(anyKind, index.Any, namespace)) > 0
}
