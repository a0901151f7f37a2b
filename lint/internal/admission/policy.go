package admission

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/pod"
)

var (
	policyDenies = &finding.Rule{
		Name: "admission/policy", Severity: finding.Error,
		Reason: "A ValidatingAdmissionPolicy whose binding says Deny refuses the object, or a MutatingAdmissionPolicy fails on it.",
		Remedy: "Follow the policy's message.",
	}
	policyWarns = &finding.Rule{
		Name: "admission/policy-warning", Severity: finding.Warning,
		Reason: "A ValidatingAdmissionPolicy whose binding says Warn objects to the object.",
		Remedy: "Follow the policy's message.",
	}
	policyUnchecked = &finding.Rule{
		Name: "admission/unchecked", Severity: finding.Warning,
		Reason: "An admission policy needs the user, the authorizer, or a Namespace or kind that is not at hand.",
		Remedy: "Give the Namespace or the CRD with --existing. Only a cluster can judge the rest.",
	}
)

// Policies applies the admission policies of the input and of the cluster. It comes after Defaults in the rule table.
var Policies = check.Family{Rules: []*finding.Rule{policyDenies, policyWarns, policyUnchecked}, Start: startPolicies}

// dispatcher takes the place of the server's plugins, which need informers and stop at the first denial.
type dispatcher struct {
	objects    *objects
	validating []*validatingPolicy
	mutating   []*mutatingPolicy
	matcher    generic.PolicyMatcher
	mutator    generic.Dispatcher[mutating.PolicyHook]
	converter  admission.ObjectInterfaces
}

func startPolicies(scope *check.Scope) check.Checker {
	stored := &objects{scope: scope}
	d := &dispatcher{objects: stored, validating: loadValidating(stored), mutating: loadMutating(stored)}
	if len(d.validating) == 0 && len(d.mutating) == 0 {
		return check.Checker{}
	}
	matcher := matching.NewMatcher(namespaces{objects: stored}, nil)
	d.matcher = generic.NewPolicyMatcher(matcher)
	d.converter = apiserver.Converter(scope.Catalog)
	scope.Admission.InspectsPods = true
	if len(d.mutating) > 0 {
		d.mutator = mutating.NewDispatcher(nil, matcher, typeConverters{scope.Admission})
		scope.Admission.Policies = d
	}
	return check.Checker{Check: d.check, Finish: d.finish}
}

func (d *dispatcher) check(s *check.Subject) {
	// The server runs policies on valid objects only, and never on policies themselves.
	if s.Unfinished() || isPolicy(s.GroupKind()) {
		return
	}
	if s.HasErrors() {
		s.LeaveOut("the admission policies")
		return
	}
	if !s.Verdict.Decoded() {
		return
	}
	d.judge(target{Subject: s, verdict: s.Verdict, root: s.Node, denies: policyDenies})
	for _, dependent := range pod.Dependents(s) {
		if len(dependent.Verdict.Errors) == 0 && len(dependent.Verdict.Admitted.Refusals) == 0 {
			template, _ := yamlnode.Follow(s.Node, dependent.Template)
			d.judge(target{Subject: s, verdict: dependent.Verdict, root: template, denies: pod.Refused, lead: pod.Lead(dependent)})
		}
	}
}

// target is what the policies judge: the subject itself, or a pod or a claim that is made from it.
type target struct {
	*check.Subject
	verdict *apiserver.Verdict
	// root is the subject's node that stands for the object.
	root *yaml.Node
	// denies is the rule of a denial, and lead starts its message.
	denies *finding.Rule
	lead   string
}

func (t target) deny(at *yaml.Node, message string) {
	f := t.Finding(t.denies, at, "%s%s", t.lead, message)
	if t.verdict.Admitted.Incomplete {
		f = t.Finding(policyWarns, at, "%s%s", t.lead, message).WithHelp("a mutating policy that cannot be run offline might cure this")
	}
	t.Add(f)
}

// name is where a denial stands that names no field.
func (t target) name() *yaml.Node { return cmp.Or(t.Get("metadata", "name"), t.Node) }

func (d *dispatcher) judge(t target) {
	if denial := t.verdict.Admitted.Denial; denial != nil {
		message := "MutatingAdmissionPolicy: " + denial.Error()
		if t.Kind == "Secret" {
			message = "a MutatingAdmissionPolicy failed on it" // The cause could quote a value.
		}
		if t.CountOpaque(t.Node) == 0 {
			t.deny(t.name(), message)
		}
		return
	}
	request := t.verdict.Attributes()
	for _, policy := range d.validating {
		for _, binding := range policy.bindings {
			d.evaluate(t, request, policy, binding)
		}
	}
}

func isPolicy(kind schema.GroupKind) bool {
	return slices.Contains([]schema.GroupKind{validatingKind, validatingBindingKind, mutatingKind, mutatingBindingKind}, kind)
}

// lacksNamespace reports whether the request goes to a Namespace that is not at hand.
func (d *dispatcher) lacksNamespace(request admission.Attributes) bool {
	namespaceKind := schema.GroupKind{Kind: "Namespace"}
	isNamespaced := request.GetNamespace() != "" && request.GetKind().GroupKind() != namespaceKind
	return isNamespaced && d.objects.scope.Get(namespaceKind, "", request.GetNamespace()) == nil
}

// match never fails: the policy and the binding have passed the server's validation.
func (d *dispatcher) match(request admission.Attributes, definition generic.PolicyAccessor, binding generic.BindingAccessor) (schema.GroupVersionResource, schema.GroupVersionKind, bool) {
	applies, resource, kind, _ := d.matcher.DefinitionMatches(request, d.converter, definition)
	if applies {
		applies, _ = d.matcher.BindingMatches(request, d.converter, binding)
	}
	return resource, kind, applies
}

func (d *dispatcher) finish() (findings []finding.Finding) {
	report := func(policy *boundPolicy) {
		if policy.skipped != "" {
			at := policy.source.Get("metadata", "name")
			findings = append(findings, policy.source.Finding(policyUnchecked, at, "this policy cannot be judged offline: %s", policy.skipped))
		}
	}
	for _, policy := range d.mutating {
		report(policy.boundPolicy)
	}
	for _, policy := range d.validating {
		report(policy.boundPolicy)
	}
	return findings
}
