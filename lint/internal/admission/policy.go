package admission

import (
	"cmp"
	"errors"

	"go.yaml.in/yaml/v3"
	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

var (
	policyDenies = &finding.Rule{
		Name: "admission/policy", Severity: finding.Error,
		Reason: "An enforcing policy of the API server, Kyverno or Gatekeeper refuses the object, " +
			"or a mutating one fails on it.",
		Remedy: "Follow the policy's message.",
	}
	policyWarns = &finding.Rule{
		Name: "admission/policy-warning", Severity: finding.Warning,
		Reason: "A policy that warns, audits or is on a dry run objects to the object, " +
			"or one that enforces may refuse it.",
		Remedy: "Follow the policy's message.",
	}
)

// Policies applies the admission policies of the input and of the cluster.
var Policies = check.Family{
	Rules:  []*finding.Rule{policyDenies, policyWarns, policyUnchecked},
	Needs:  []check.Need{Verdict},
	Check:  checkPolicies,
	Finish: reportNotRun,
}

// dispatcher runs the policies on one subject. It replaces the server's own policy plugins, which need informers and
// stop at the first denial.
type dispatcher struct {
	*configuration
	cluster *check.View
	subject *check.Subject
	matcher *matching.Matcher
	// objections records the policies that had a violation for the subject itself.
	objections []objection
}

func newDispatcher(s *check.Subject) *dispatcher {
	matcher := matching.NewMatcher(stored.Namespaces{Cluster: s.Cluster}, nil)
	return &dispatcher{configuration: configurationOf(s.Cluster), cluster: s.Cluster, subject: s, matcher: matcher}
}

func checkPolicies(s *check.Subject) {
	// The server runs policies on valid objects only, and never on its own policies.
	if !configurationOf(s.Cluster).hasPolicies() || s.Unfinished || isPolicy(s.GroupKind()) {
		return
	}
	if s.HasErrors() {
		s.SkipCheck("the admission policies")
		return
	}
	verdict := Verdict.Of(s)
	if !verdict.Decoded() {
		return
	}
	d := newDispatcher(s)
	dependents := Dependents(s)
	d.judge(target{Subject: s, verdict: verdict, root: s.Node})
	isRefused := s.HasErrors()
	for _, dependent := range dependents {
		if len(dependent.Verdict.Errors) > 0 || len(dependent.Verdict.Admitted.Refusals) > 0 {
			continue
		}
		template, _ := yamlnode.Follow(s.Node, dependent.Template)
		t := target{Subject: s, verdict: dependent.Verdict, root: template, dependent: &dependent}
		if !isRefused {
			d.judge(t)
		} else if dependent.Verdict.Admitted.Denial == nil {
			d.validateByEngines(t) // The user may have silenced the first refusal, so it must not hide others.
		}
	}
}

// target is what the policies judge: the subject itself, or a pod or a claim that is made from it.
type target struct {
	*check.Subject
	verdict *apiserver.Verdict
	// root is the subject's node that the judged object is made from: its root, or a template.
	root *yaml.Node
	// dependent is nil for the subject itself.
	dependent *apiserver.Dependent
}

func (t target) pronoun() string {
	if t.dependent == nil {
		return "it"
	}
	return "its " + nounFor(*t.dependent)
}

func (t target) deny(at *yaml.Node, message string) {
	refusal := t.denial(at, message)
	if t.verdict.Admitted.IsIncomplete() {
		refusal = asFixable(refusal)
	}
	t.Add(refusal)
}

func (t target) denial(at *yaml.Node, message string) finding.Finding {
	if t.dependent != nil {
		return t.Finding(DependentRefused, at, "%s%s", RefusalPrefix(*t.dependent), message)
	}
	return t.Finding(policyDenies, at, "%s", message)
}

// nameNode returns the node on which to report a denial that names no field.
func (t target) nameNode() *yaml.Node { return cmp.Or(t.Get("metadata", "name"), t.Node) }

func (d *dispatcher) judge(t target) {
	if denial := t.verdict.Admitted.Denial; denial != nil {
		d.reportFailedMutation(t, denial)
		// A failure with a caveat may not stop the request in a real cluster, so the validating policies still run.
		if failed, _ := errors.AsType[failedMutation](denial); failed.violation.Caveat == "" {
			return
		}
	}
	request := t.verdict.Review().Attributes
	for _, policy := range d.validating {
		for _, binding := range policy.bindings {
			d.evaluate(t, request, policy, binding)
		}
	}
	d.validateByEngines(t)
}

func (d *dispatcher) reportFailedMutation(t target, denial error) {
	failed, fromEngine := errors.AsType[failedMutation](denial)
	switch {
	case t.CountOpaque(t.Node) > 0 && fromEngine:
		d.recordNotRun(failed.policy.Source, failed.policy.remedy, policy.ErrOpaque)
	case t.CountOpaque(t.Node) > 0:
		// A placeholder may be the cause of the failure.
	case fromEngine:
		t.reportViolation(t.nameNode(), failed.policy, failed.violation)
	case errors.Is(denial, apiserver.ErrBadMutation):
		t.deny(t.nameNode(), denial.Error())
	case t.Kind == "Secret":
		t.deny(t.nameNode(), "a MutatingAdmissionPolicy failed on it") // The cause could quote a value.
	default:
		t.deny(t.nameNode(), "MutatingAdmissionPolicy: "+denial.Error())
	}
}

// lacksNamespace reports whether the request goes to a Namespace that is not known.
func (d *dispatcher) lacksNamespace(request admission.Attributes) bool {
	isNamespaced := request.GetNamespace() != "" && request.GetKind().GroupKind() != reftable.Namespace
	return isNamespaced && d.cluster.Get(reftable.Namespace, "", request.GetNamespace()) == nil
}

var errNeedsUser = errors.New("it asks who makes the request, or what they may do")

// match matches a request against a policy and the resources of one of its bindings. It returns the version in which
// the policy wants the request. It fails with errNoMatch or errSkipped.
func (d *dispatcher) match(
	request admission.Attributes, p *boundPolicy, resources *registration.MatchResources,
) (resource schema.GroupVersionResource, kind schema.GroupVersionKind, err error) {
	constraints := p.GetMatchConstraints()
	lacksNamespace := d.lacksNamespace(request) && p.needsNamespace(constraints, resources)
	if lacksNamespace {
		constraints = byNameOnly(constraints)
		resources = byNameOnly(resources)
	}
	// Matching never fails, since the policy and the binding have passed the server's validation.
	matcher := generic.NewPolicyMatcher(d.matcher)
	converter := converterOf(d.cluster)
	applies, resource, kind, _ := matcher.DefinitionMatches(request, converter, constrainedTo(constraints))
	if applies && resources != nil {
		applies, _, _, _ = matcher.DefinitionMatches(request, converter, constrainedTo(resources))
	}
	switch {
	case !applies:
		err = errNoMatch
	case p.needsUser:
		err = d.skip(p, errNeedsUser)
	case lacksNamespace:
		err = d.skip(p, policy.MissingNamespace(request.GetNamespace()))
	}
	return resource, kind, err
}

// constrainedTo wraps the rules of any policy or binding for upstream's matcher, which treats them all alike.
func constrainedTo(rules *registration.MatchResources) generic.PolicyAccessor {
	spec := registration.ValidatingAdmissionPolicySpec{MatchConstraints: rules}
	return validating.NewValidatingAdmissionPolicyAccessor(&validating.Policy{Spec: spec})
}
