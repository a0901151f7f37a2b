package admission

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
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

// Policies applies the admission policies of the input and of the cluster.
var Policies = check.Family{
	Rules:  []*finding.Rule{policyDenies, policyWarns, policyUnchecked},
	Needs:  []check.Need{Verdict},
	Check:  checkPolicies,
	Finish: reportSkipped,
}

// dispatcher runs the policies on one subject. The server's own plugins need informers, and stop at the first denial.
type dispatcher struct {
	*setUp
	objects
	subject *check.Subject
	matcher *matching.Matcher
}

func newDispatcher(s *check.Subject) *dispatcher {
	stored := objects{s.Cluster}
	return &dispatcher{setUpOf(s.Cluster), stored, s, matching.NewMatcher(namespaces{objects: stored}, nil)}
}

func checkPolicies(s *check.Subject) {
	// The server runs policies on valid objects only, and never on policies themselves.
	if !setUpOf(s.Cluster).hasPolicies() || s.Unfinished || isPolicy(s.GroupKind()) {
		return
	}
	if s.HasErrors() {
		s.LeaveOut("the admission policies")
		return
	}
	d, verdict := newDispatcher(s), Verdict.Of(s)
	if !verdict.Decoded() {
		return
	}
	d.judge(target{Subject: s, verdict: verdict, root: s.Node, denies: policyDenies})
	for _, dependent := range Dependents(s) {
		if len(dependent.Verdict.Errors) == 0 && len(dependent.Verdict.Admitted.Refusals) == 0 {
			template, _ := yamlnode.Follow(s.Node, dependent.Template)
			d.judge(target{Subject: s, verdict: dependent.Verdict, root: template, denies: DependentRefused, lead: Lead(dependent)})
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

// reportSkipped gives one reason for each policy that was not applied to some object: the same on every run.
func reportSkipped(c *check.Cluster, all *index.Complete) (findings []finding.Finding) {
	reasons := map[policyName][]string{}
	for _, e := range all.All {
		for skip := range index.Facts[skipped](e) {
			reasons[skip.policy] = append(reasons[skip.policy], skip.why)
		}
	}
	report := func(policy *boundPolicy) {
		whys := reasons[policy.name()]
		if policy.needsUser {
			whys = append(whys, "it asks who makes the request, or what they may do")
		}
		if len(whys) > 0 {
			source := policy.source.Object()
			at := source.Get("metadata", "name")
			const message = "this policy cannot be judged offline: %s"
			findings = append(findings, source.Finding(policyUnchecked, at, message, slices.Min(whys)))
		}
	}
	cluster := setUpOf(c.View())
	for _, policy := range cluster.mutating {
		report(policy.boundPolicy)
	}
	for _, policy := range cluster.validating {
		report(policy.boundPolicy)
	}
	return findings
}

// lacksNamespace reports whether the request goes to a Namespace that is not at hand.
func (d *dispatcher) lacksNamespace(request admission.Attributes) bool {
	namespaceKind := schema.GroupKind{Kind: "Namespace"}
	isNamespaced := request.GetNamespace() != "" && request.GetKind().GroupKind() != namespaceKind
	return isNamespaced && d.cluster.Get(namespaceKind, "", request.GetNamespace()) == nil
}

// match gives the version in which a policy wants a request, if a binding with these resources can be run on it.
func (d *dispatcher) match(
	request admission.Attributes, policy *boundPolicy, resources *registration.MatchResources,
) (resource schema.GroupVersionResource, kind schema.GroupVersionKind, err error) {
	constraints := policy.GetMatchConstraints()
	lacksNamespace := d.lacksNamespace(request) && policy.needsNamespace(constraints, resources)
	if lacksNamespace {
		constraints, resources = byNameOnly(constraints), byNameOnly(resources)
	}
	// Matching never fails, since the policy and the binding have passed the server's validation.
	matcher := generic.NewPolicyMatcher(d.matcher)
	applies, resource, kind, _ := matcher.DefinitionMatches(request, d.converter, constrainedTo(constraints))
	if applies && resources != nil {
		applies, _, _, _ = matcher.DefinitionMatches(request, d.converter, constrainedTo(resources))
	}
	switch {
	case !applies:
		err = errNoMatch
	case policy.needsUser:
		err = errSkipped
	case lacksNamespace:
		err = d.skip(policy, "it needs the Namespace %q, which is not in the input", request.GetNamespace())
	}
	return resource, kind, err
}

// constrainedTo wraps the rules of any policy or binding for upstream's matcher, which treats them all alike.
func constrainedTo(rules *registration.MatchResources) generic.PolicyAccessor {
	spec := registration.ValidatingAdmissionPolicySpec{MatchConstraints: rules}
	return validating.NewValidatingAdmissionPolicyAccessor(&validating.Policy{Spec: spec})
}
