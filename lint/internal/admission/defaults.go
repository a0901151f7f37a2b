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
		Reason: "A default admission plugin refuses the object, " +
			"given a known LimitRange, ResourceQuota, account or class.",
		Remedy: "Correct the field as the message says, or the object that it names.",
	}
	missingClass = &finding.Rule{
		Name: "ref/missing-class", Severity: finding.Warning,
		Reason: "A pod names a PriorityClass or a RuntimeClass that is not in the input. " +
			"The server refuses the pod unless the cluster has the class.",
		Remedy: "Add the class, or give the cluster's classes with --existing.",
	}
)

// DefaultPlugins reports what the server's default admission plugins refuse.
var DefaultPlugins = check.Family{
	Rules: []*finding.Rule{refused, missingClass},
	Needs: []check.Need{Verdict},
	Check: checkDefaults,
}

func checkDefaults(s *check.Subject) {
	verdict := Verdict.Of(s)
	if !verdict.Decoded() {
		return
	}
	chain := plugins.Chain{Objects: stored.Objects{Cluster: s.Cluster}}
	if s.HasErrors() && chain.HasLimits(s.KnownNamespace) {
		s.SkipCheck("the ranges and quotas of its namespace")
	}
	soften := func(f finding.Finding) finding.Finding { return warnIfFixable(verdict, f) }
	s.Reword(soften, func() { s.ReportErrors(refused, verdict.Admitted.Refusals) })
	if !s.Type.BuiltIn() || s.Incomplete || s.Unfinished {
		return
	}
	for _, template := range s.Templates() {
		priority := yamlnode.Get(template.Spec, "priorityClassName")
		if priority != nil && !plugins.IsSystemPriority(priority.Value) {
			checkClass(s, priority, plugins.PriorityClassKind)
		}
		checkClass(s, yamlnode.Get(template.Spec, "runtimeClassName"), plugins.RuntimeClassKind)
	}
}

// checkClass reports the name of a class that the cluster is not known to have.
func checkClass(s *check.Subject, name *yaml.Node, kind schema.GroupKind) {
	if yamlnode.Text(name) == "" || s.IsOpaque(name.Value) || s.HasErrorAt(name) {
		return
	}
	if s.Cluster.Get(kind, "", name.Value) != nil {
		return
	}
	var names []string
	for _, class := range s.Cluster.Find(kind) {
		names = append(names, class.Name)
	}
	const format = "%s %q is not in the input, and the pod is refused unless the cluster has it"
	hint := strings.TrimPrefix(suggest.Hint(name.Value, names), "; ")
	help := cmp.Or(hint, "if the cluster has it, give it with --existing")
	s.Add(s.Finding(missingClass, name, format, kind.Kind, name.Value).WithHelp(help))
}
