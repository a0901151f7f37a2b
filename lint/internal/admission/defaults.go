package admission

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver/plugins"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

var (
	refused = &finding.Rule{
		Name: "admission/refused", Severity: finding.Error,
		Reason: "A default admission plugin refuses the object, given a LimitRange, a ResourceQuota, an account or a class that is at hand.",
		Remedy: "Correct the field as the message says, or the object that it names.",
	}
	missingClass = &finding.Rule{
		Name: "ref/missing-class", Severity: finding.Warning,
		Reason: "A pod names a PriorityClass or a RuntimeClass that is not at hand. The server refuses the pod unless the cluster has the class.",
		Remedy: "Add the class, or give the cluster's classes with --existing.",
	}
)

// Defaults reports what the server's default admission plugins refuse.
var Defaults = check.Family{
	Rules: []*finding.Rule{refused, missingClass},
	Needs: []check.Need{Verdict},
	Check: checkDefaults,
}

func checkDefaults(s *check.Subject) {
	verdict, chain := Verdict.Of(s), plugins.Chain{Objects: stored.Objects{Cluster: s.Cluster}}
	if !verdict.Decoded() {
		return
	}
	if s.HasErrors() && chain.Limits(s.KnownNamespace) {
		s.LeaveOut("the ranges and quotas of its namespace")
	}
	unlessCured := func(f finding.Finding) finding.Finding { return unlessCurable(verdict, f) }
	s.Reword(unlessCured, func() { s.ReportErrors(refused, verdict.Admitted.Refusals) })
	if !s.Type.BuiltIn() || s.Incomplete || s.Unfinished {
		return
	}
	for _, template := range s.Templates() {
		priority := yamlnode.Get(template.Spec, "priorityClassName")
		if priority != nil && !plugins.IsSystemPriority(priority.Value) {
			checkClass(s, priority, schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"})
		}
		checkClass(s, yamlnode.Get(template.Spec, "runtimeClassName"), schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"})
	}
}

func checkClass(s *check.Subject, name *yaml.Node, kind schema.GroupKind) {
	if yamlnode.Text(name) == "" || s.IsOpaque(name.Value) || s.HasErrorAt(name) || s.Cluster.Get(kind, "", name.Value) != nil {
		return
	}
	var names []string
	for _, class := range s.Cluster.Find(kind) {
		names = append(names, class.Name)
	}
	f := s.Finding(missingClass, name, "%s %q is not in the input, and the pod is refused unless the cluster has it", kind.Kind, name.Value)
	s.Add(f.WithHelp(cmp.Or(strings.TrimPrefix(suggest.Hint(name.Value, names), "; "), "if the cluster has it, give it with --existing")))
}
