package admission

import (
	"context"
	"errors"
	"fmt"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

type validatingPolicy = loadedPolicy[validating.Policy, validating.PolicyBinding, validating.Validator]

func loadValidating(cluster *check.View) []*validatingPolicy {
	access := validating.NewValidatingAdmissionPolicyAccessor
	return load[validating.PolicyBinding](cluster, validatingKind, access, compileValidating)
}

// evaluate runs a ValidatingAdmissionPolicy with one binding, once for each parameter, and reports its denials.
func (d *dispatcher) evaluate(
	t target, request admission.Attributes, policy *validatingPolicy, binding *validating.PolicyBinding,
) {
	resource, kind, err := d.match(request, policy.boundPolicy, binding.Spec.MatchResources)
	if err != nil {
		return
	}
	who := fmt.Sprintf("ValidatingAdmissionPolicy '%s' with binding '%s'", policy.GetName(), binding.Name)
	parameters, err := d.parameters(policy.boundPolicy, binding.Spec.ParamRef, request.GetNamespace())
	var versioned *admission.VersionedAttributes
	if err == nil {
		versioned, err = admission.NewVersionedAttributes(request, kind, converterOf(d.cluster))
	}
	if err != nil {
		if *policy.GetFailurePolicy() == registration.Fail && !errors.Is(err, errSkipped) {
			t.deny(t.nameNode(), fmt.Sprintf("%s denied request: failed to configure binding: %v", who, err))
		}
		return
	}
	var namespace *corev1.Namespace
	if name := t.StoredNamespace; name != "" {
		namespace, _ = stored.Namespace(d.cluster, name)
	}
	for _, parameter := range parameters {
		result := policy.program().Validate(
			context.Background(), resource, versioned, parameter, namespace, celconfig.RuntimeCELCostBudget, nil)
		t.report(policy, who, binding.Spec.ValidationActions, result)
	}
}

// report turns a policy's decisions into findings. who names the policy and its binding.
func (t target) report(
	p *validatingPolicy, who string, actions []registration.ValidationAction, result validating.ValidateResult,
) {
	secret := t.Kind == "Secret" || p.hasSecretParameters()
	for i, decision := range result.Decisions {
		if decision.Action != validating.ActionDeny {
			continue
		}
		at, message := describeDecision(p, t.root, i, len(result.Decisions), decision, secret)
		// Without a single faulty value to look at, any placeholder in the object may be the cause.
		isVague := len(at.Content) > 0 || decision.Evaluation == validating.EvalError
		if t.IsOpaque(yamlnode.Text(at)) || isVague && t.CountOpaque(t.Node) > 0 {
			continue
		}
		// The warnings about a dependent go to its controller, and no user sees them.
		if slices.Contains(actions, registration.Deny) {
			t.deny(at, who+" denied request: "+message)
		} else if slices.Contains(actions, registration.Warn) && t.dependent == nil {
			t.Report(policyWarns, at, "Validation failed for %s: %s", who, message)
		}
	}
	for _, annotation := range result.AuditAnnotations {
		if annotation.Action == validating.AuditAnnotationActionError && !secret {
			t.deny(t.nameNode(), who+" denied request: "+annotation.Error)
		}
	}
}
