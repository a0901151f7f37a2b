package practice

import (
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

var blockedEviction = &advice{object: checkBounds, Rule: finding.Rule{
	Name: "practice/blocked-eviction", Severity: finding.Warning,
	Reason: "A disruption budget that allows no eviction makes every node drain hang.",
	Remedy: "Allow one pod to be unavailable, or run more replicas than minAvailable.",
}}

var budgetKind = schema.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}

// checkBounds reports a budget that allows no eviction however many replicas there are.
func checkBounds(rule *finding.Rule, s *check.Subject) {
	if s.GroupKind() != budgetKind {
		return
	}
	if n := s.Get("spec", "maxUnavailable"); yamlnode.Text(n) == "0" || yamlnode.Text(n) == "0%" {
		s.Report(rule, n, "the budget allows no eviction")
	}
	if n := s.Get("spec", "minAvailable"); yamlnode.Text(n) == "100%" {
		s.Report(rule, n, "the budget allows no eviction")
	}
}

// replicas is a fact: the number of pods that an object creates from its template.
type replicas int64

// unbounded is the number of pods if the manifests do not give it.
const unbounded = 1 << 30

// replicated is the pseudo-kind under which the index lists the labels of those pods.
const replicated = "replicated Pod"

func keepReplicas(s *check.Subject) {
	podLabels := s.Get("spec", "template", "metadata", "labels")
	if podLabels == nil {
		return
	}
	count, given := yamlnode.Int(s.Get("spec", "replicas"))
	if !given {
		count = unbounded
	}
	s.Keep(replicas(count))
	s.Keep(&index.Labelled{Kind: replicated, Labels: index.LabelPairs(podLabels)})
}

// reportBlockingBudgets finds the budgets whose minimum is all the replicas that they cover.
func reportBlockingBudgets(c *check.Cluster, all *index.Complete) (findings []finding.Finding) {
	if !c.Enabled[&blockedEviction.Rule] {
		return nil
	}
	for _, e := range c.View().Search(budgetKind, "minAvailable") {
		budget := e.Object()
		wanted := yamlnode.Strings(budget.Get("spec", "selector", "matchLabels"))
		at := budget.Get("spec", "minAvailable")
		minimum := intstr.Parse(yamlnode.Text(at))
		hasPlainSelector := len(wanted) > 0 && budget.Get("spec", "selector", "matchExpressions") == nil
		// checkBounds already reports a budget of 100%.
		if e.IsExisting() || e.IsLocal || minimum.StrVal == "100%" || !hasPlainSelector {
			continue
		}
		covered := coveredReplicas(c.View(), all, e.StoredNamespace(), wanted)
		kept, err := intstr.GetScaledValueFromIntOrPercent(&minimum, int(covered), true)
		if err == nil && covered > 0 && covered < unbounded && covered <= replicas(kept) {
			const message = "the budget allows no eviction: it keeps %d of %d replicas"
			findings = append(findings, budget.Finding(&blockedEviction.Rule, at, message, kept, covered))
		}
	}
	return findings
}

func coveredReplicas(v *check.View, all *index.Complete, namespace string, wanted map[string]string) (sum replicas) {
	selector := &metav1.LabelSelector{MatchLabels: wanted}
	for _, pods := range all.Labelled(replicated, index.Any).Select(selector, namespace, math.MaxInt) {
		e := pods.Owner
		// The input's version of a workload replaces the cluster's.
		if e.StoredNamespace() != namespace || !e.IsChecked() && v.Get(e.GroupKind(), namespace, e.Name) != e {
			continue
		}
		if scaleTargets(v)[workload{namespace, e.Kind, e.Name}] {
			return unbounded
		}
		sum += index.FactOf[replicas](e)
	}
	return min(sum, unbounded)
}
