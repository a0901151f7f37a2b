package admission

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

var (
	validatingKind        = schema.GroupKind{Group: registration.GroupName, Kind: "ValidatingAdmissionPolicy"}
	validatingBindingKind = schema.GroupKind{Group: registration.GroupName, Kind: "ValidatingAdmissionPolicyBinding"}
)

type validatingPolicy struct {
	*boundPolicy
	definition *validating.Policy
	bindings   []*validating.PolicyBinding
	validator  func() validating.Validator
}

func loadValidating(o objects) (policies []*validatingPolicy) {
	bindings := map[string][]*validating.PolicyBinding{}
	for _, object := range o.cluster.Find(validatingBindingKind) {
		if binding := new(validating.PolicyBinding); o.storeAs(object, binding) {
			bindings[binding.Spec.PolicyName] = append(bindings[binding.Spec.PolicyName], binding)
		}
	}
	if len(bindings) == 0 {
		return nil
	}
	for _, object := range o.cluster.Find(validatingKind) {
		p := &validatingPolicy{definition: &validating.Policy{}, bindings: bindings[object.Name]}
		if len(p.bindings) == 0 || !o.storeAs(object, p.definition) {
			continue
		}
		p.boundPolicy = newBoundPolicy(object, p.definition.Spec.ParamKind)
		p.validator = sync.OnceValue(func() validating.Validator { return compile(p.definition) })
		policies = append(policies, p)
	}
	return policies
}

func (d *dispatcher) evaluate(t target, request admission.Attributes, policy *validatingPolicy, binding *validating.PolicyBinding) {
	definition, matched := *policy.definition, *binding
	lacksNamespace := d.lacksNamespace(request) && policy.needsNamespace(definition.Spec.MatchConstraints, binding.Spec.MatchResources)
	if lacksNamespace {
		definition.Spec.MatchConstraints, matched.Spec.MatchResources = byNameOnly(definition.Spec.MatchConstraints), byNameOnly(binding.Spec.MatchResources)
	}
	resource, kind, applies := d.match(request, validating.NewValidatingAdmissionPolicyAccessor(&definition), validating.NewValidatingAdmissionPolicyBindingAccessor(&matched))
	if applies && lacksNamespace {
		d.skip(policy.boundPolicy, "it needs the Namespace %q, which is not in the input", request.GetNamespace())
	}
	if !applies || lacksNamespace || policy.needsUser {
		return
	}
	who := fmt.Sprintf("ValidatingAdmissionPolicy '%s' with binding '%s'", definition.Name, binding.Name)
	parameters, err := d.parameters(policy.boundPolicy, binding.Spec.ParamRef, request.GetNamespace())
	var versioned *admission.VersionedAttributes
	if err == nil {
		versioned, err = admission.NewVersionedAttributes(request, kind, d.converter)
	}
	if err != nil {
		if *definition.Spec.FailurePolicy == registration.Fail && !errors.Is(err, errSkipped) {
			t.deny(t.name(), fmt.Sprintf("%s denied request: failed to configure binding: %v", who, err))
		}
		return
	}
	var namespace *corev1.Namespace
	if name := t.StoredNamespace; name != "" {
		namespace, _ = namespaces{objects: d.objects}.Get(name)
	}
	for _, parameter := range parameters {
		result := policy.validator().Validate(context.Background(), resource, versioned, parameter, namespace, celconfig.RuntimeCELCostBudget, nil)
		policy.report(t, who, binding.Spec.ValidationActions, result)
	}
}

func (p *validatingPolicy) report(t target, who string, actions []registration.ValidationAction, result validating.ValidateResult) {
	secret := t.Kind == "Secret" || p.hasSecretParameters()
	for i, decision := range result.Decisions {
		if decision.Action != validating.ActionDeny {
			continue
		}
		at, message := p.describe(t.root, i, len(result.Decisions), decision, secret)
		if t.IsOpaque(yamlnode.Text(at)) || t.CountOpaque(t.Node) > 0 && (len(at.Content) > 0 || decision.Evaluation == validating.EvalError) {
			continue
		}
		// The warnings about a dependent go to its controller, and no user sees them.
		if slices.Contains(actions, registration.Deny) {
			t.deny(at, who+" denied request: "+message)
		} else if slices.Contains(actions, registration.Warn) && t.root == t.Node {
			t.Report(policyWarns, at, "Validation failed for %s: %s", who, message)
		}
	}
	for _, annotation := range result.AuditAnnotations {
		if annotation.Action == validating.AuditAnnotationActionError && !secret {
			t.deny(t.name(), who+" denied request: "+annotation.Error)
		}
	}
}
