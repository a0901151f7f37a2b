package practice

import (
	"cmp"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

var objectAdvice = []*advice{
	{start: blockedEviction, Rule: finding.Rule{
		Name: "practice/blocked-eviction", Severity: finding.Warning,
		Reason: "A disruption budget that allows no eviction makes every node drain hang.",
		Remedy: "Allow one pod to be unavailable, or run more replicas than minAvailable.",
	}},
	{start: replicasWithAutoscaler, Rule: finding.Rule{
		Name: "practice/replicas-with-autoscaler", Severity: finding.Off,
		Reason: "Each apply resets the replicas that an autoscaler has chosen.",
		Remedy: "Leave replicas out of the workload.",
	}},
	{start: wildcardRole, Rule: finding.Rule{
		Name: "practice/wildcard-role", Severity: finding.Off,
		Reason: "A role with * for verbs or resources also grants whatever is added later.",
		Remedy: "List what is needed.",
	}},
}

// autoscaled tells whether an autoscaler targets a workload. It looks for autoscalers only when first asked.
func autoscaled(scope *check.Scope) func(*manifest.Object) bool {
	targets := sync.OnceValue(func() map[[3]string]bool {
		found := map[[3]string]bool{}
		for _, kind := range []schema.GroupKind{{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}, {Group: "keda.sh", Kind: "ScaledObject"}} {
			for _, o := range scope.Find(kind) {
				target := o.Get("spec", "scaleTargetRef")
				found[[3]string{scope.NamespaceOf(o), cmp.Or(yamlnode.TextAt(target, "kind"), "Deployment"), yamlnode.TextAt(target, "name")}] = true
			}
		}
		return found
	})
	return func(o *manifest.Object) bool { return targets()[[3]string{scope.NamespaceOf(o), o.Kind, o.Name()}] }
}

func replicasWithAutoscaler(rule *finding.Rule, scope *check.Scope) check.Checker {
	isAutoscaled := autoscaled(scope)
	return check.Checker{Check: func(s *check.Subject) {
		if replicas := s.Get("spec", "replicas"); !yamlnode.IsNull(replicas) && isAutoscaled(s.Object) {
			s.Report(rule, replicas, "replicas is set although an autoscaler scales this %s", s.Kind)
		}
	}}
}

// budget is a disruption budget with a minimum, and the replicas that it is found to cover.
type budget struct {
	*manifest.Object
	selector labels.ValidatedSetSelector
	minimum  intstr.IntOrString
	replicas atomic.Int64
}

// unbounded stands for a number of pods that the manifests do not give.
const unbounded = 1 << 30

func blockedEviction(rule *finding.Rule, scope *check.Scope) check.Checker {
	isAutoscaled := autoscaled(scope)
	// Each budget is under its namespace and one label of its selector.
	budgets := sync.OnceValue(func() map[[3]string][]*budget {
		found := map[[3]string][]*budget{}
		for _, o := range scope.Input.FindWith(schema.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}, "minAvailable") {
			wanted := o.Get("spec", "selector", "matchLabels")
			minimum := intstr.Parse(yamlnode.TextAt(o.Node, "spec", "minAvailable"))
			// checkBounds already reports a budget of 100%.
			if minimum.StrVal != "100%" && !o.IsLocal() && len(yamlnode.Keys(wanted)) > 0 && o.Get("spec", "selector", "matchExpressions") == nil {
				key := [3]string{scope.NamespaceOf(o), wanted.Content[0].Value, wanted.Content[1].Value}
				found[key] = append(found[key], &budget{Object: o, selector: yamlnode.Strings(wanted), minimum: minimum})
			}
		}
		return found
	})
	count := func(s *check.Subject) {
		podLabels := s.Get("spec", "template", "metadata", "labels")
		for key, value := range yamlnode.Entries(podLabels) {
			for _, b := range budgets()[[3]string{scope.NamespaceOf(s.Object), key, value.Value}] {
				if b.selector.Matches(labels.Set(yamlnode.Strings(podLabels))) {
					b.replicas.Add(replicasOf(s, isAutoscaled))
				}
			}
		}
	}
	return check.Checker{
		Check: func(s *check.Subject) {
			if s.Is("policy", "PodDisruptionBudget") {
				checkBounds(rule, s)
			}
			count(s)
		},
		Record: func(s *check.Subject) {
			// The input's version of a workload replaces the cluster's.
			if scope.Get(s.GroupKind(), scope.NamespaceOf(s.Object), s.Name()) == s.Object {
				count(s)
			}
		},
		Finish: func() (findings []finding.Finding) {
			for _, some := range budgets() {
				for _, b := range some {
					replicas := min(b.replicas.Load(), unbounded)
					kept, err := intstr.GetScaledValueFromIntOrPercent(&b.minimum, int(replicas), true)
					if err == nil && replicas > 0 && replicas < unbounded && replicas <= int64(kept) {
						findings = append(findings, b.Finding(rule, b.Get("spec", "minAvailable"), "the budget allows no eviction: it keeps %d of %d replicas", kept, replicas))
					}
				}
			}
			return findings
		},
	}
}

func checkBounds(rule *finding.Rule, s *check.Subject) {
	if n := s.Get("spec", "maxUnavailable"); yamlnode.Text(n) == "0" || yamlnode.Text(n) == "0%" {
		s.Report(rule, n, "the budget allows no eviction")
	}
	if n := s.Get("spec", "minAvailable"); yamlnode.Text(n) == "100%" {
		s.Report(rule, n, "the budget allows no eviction")
	}
}

func replicasOf(s *check.Subject, isAutoscaled func(*manifest.Object) bool) int64 {
	if replicas, ok := yamlnode.Int(s.Get("spec", "replicas")); ok && !isAutoscaled(s.Object) {
		return replicas
	}
	return unbounded
}

func wildcardRole(rule *finding.Rule, _ *check.Scope) check.Checker {
	return check.Checker{Check: func(s *check.Subject) {
		for _, list := range []string{"resources", "verbs"} {
			yamlnode.Select(s.Node, []string{"rules", "*", list, "*"}, func(n *yaml.Node) {
				if n.Value == "*" && s.Group == "rbac.authorization.k8s.io" {
					s.Report(rule, n, "the rule grants all %s", list)
				}
			})
		}
	}}
}
