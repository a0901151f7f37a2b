package practice

import (
	"cmp"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

var objectAdvice = []*advice{
	blockedEviction,
	{object: replicasWithAutoscaler, Rule: finding.Rule{
		Name: "practice/replicas-with-autoscaler", Severity: finding.Off,
		Reason: "Each apply resets the replicas that an autoscaler has chosen.",
		Remedy: "Leave replicas out of the workload.",
	}},
	{object: wildcardRole, Rule: finding.Rule{
		Name: "practice/wildcard-role", Severity: finding.Off,
		Reason: "A role with * for verbs or resources also grants whatever is added later.",
		Remedy: "List what is needed.",
	}},
}

var autoscalers = []schema.GroupKind{
	{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"},
	{Group: "keda.sh", Kind: "ScaledObject"},
}

type workload struct{ namespace, kind, name string }

// scaleTargets returns the workloads that an autoscaler targets.
var scaleTargets = check.PerCluster(func(v *check.View) map[workload]bool {
	found := map[workload]bool{}
	for _, kind := range autoscalers {
		for _, e := range v.Find(kind) {
			target := e.Object().Get("spec", "scaleTargetRef")
			targetKind := cmp.Or(yamlnode.TextAt(target, "kind"), "Deployment")
			found[workload{e.StoredNamespace(), targetKind, yamlnode.TextAt(target, "name")}] = true
		}
	}
	return found
})

func replicasWithAutoscaler(rule *finding.Rule, s *check.Subject) {
	replicas := s.Get("spec", "replicas")
	if !yamlnode.IsNull(replicas) && scaleTargets(s.Cluster)[workload{s.StoredNamespace, s.Kind, s.Name()}] {
		s.Report(rule, replicas, "replicas is set although an autoscaler scales this %s", s.Kind)
	}
}

func wildcardRole(rule *finding.Rule, s *check.Subject) {
	for _, list := range []string{"resources", "verbs"} {
		yamlnode.Select(s.Node, []string{"rules", "*", list, "*"}, func(n *yaml.Node) {
			if n.Value == "*" && s.Group == "rbac.authorization.k8s.io" {
				s.Report(rule, n, "the rule grants all %s", list)
			}
		})
	}
}
