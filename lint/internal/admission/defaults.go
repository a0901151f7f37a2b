package admission

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/apiserver/plugins"
	"github.com/slipway-krm/slipway/lint/internal/check"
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

// Defaults gives a scope the server's default admission plugins, and reports what they refuse.
var Defaults = check.Family{Rules: []*finding.Rule{refused, missingClass}, Start: startDefaults}

func startDefaults(scope *check.Scope) check.Checker {
	scope.Admission = &apiserver.Admission{
		Server: scope.Server, Catalog: scope.Catalog, Plugins: plugins.New(&objects{scope: scope}), InspectsPods: hasStrictAccount(scope),
	}
	return check.Checker{Check: checkDefaults}
}

// hasStrictAccount reports whether a ServiceAccount may forbid its pods some Secrets.
func hasStrictAccount(scope *check.Scope) bool {
	kind := schema.GroupKind{Kind: "ServiceAccount"}
	return len(scope.Input.FindWith(kind, plugins.StrictAccountAnnotation))+len(scope.Existing.FindWith(kind, plugins.StrictAccountAnnotation)) > 0
}

func checkDefaults(s *check.Subject) {
	if !s.Verdict.Decoded() {
		return
	}
	if s.HasErrors() && s.Scope.Admission.Plugins.Limits(s.Scope.KnownNamespaceOf(s.Object)) {
		s.LeaveOut("the ranges and quotas of its namespace")
	}
	s.ReportErrors(refused, s.Verdict.Admitted.Refusals)
	if !s.Type.BuiltIn() || s.Unit.Missing != unit.Nothing || s.Unfinished() {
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
	if yamlnode.Text(name) == "" || s.IsOpaque(name.Value) || s.HasErrorAt(name) || s.Scope.Get(kind, "", name.Value) != nil {
		return
	}
	var names []string
	for _, class := range s.Scope.Find(kind) {
		names = append(names, class.Name())
	}
	f := s.Finding(missingClass, name, "%s %q is not in the input, and the pod is refused unless the cluster has it", kind.Kind, name.Value)
	s.Add(f.WithHelp(cmp.Or(strings.TrimPrefix(suggest.Hint(name.Value, names), "; "), "if the cluster has it, give it with --existing")))
}
