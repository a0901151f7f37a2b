package celpolicy

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	registration "k8s.io/api/admissionregistration/v1"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
)

// spec has the fields that admission reads, for a policy of any kind and version.
type spec struct {
	MatchConstraints  registration.MatchResources     `json:"matchConstraints"`
	MatchConditions   []registration.MatchCondition   `json:"matchConditions"`
	Variables         []registration.Variable         `json:"variables"`
	Validations       []registration.Validation       `json:"validations"`
	Mutations         []registration.Mutation         `json:"mutations"`
	ValidationActions []registration.ValidationAction `json:"validationActions"`
	FailurePolicy     registration.FailurePolicyType  `json:"failurePolicy"`

	TargetMatchConstraints struct {
		ResourceRules []registration.NamedRuleWithOperations `json:"resourceRules"`
		Expression    string                                 `json:"expression"`
	} `json:"targetMatchConstraints"`
	Evaluation struct {
		Mode      string `json:"mode"`
		Admission struct {
			Enabled *bool `json:"enabled"`
		} `json:"admission"`
		UseServerSideApply bool `json:"useServerSideApply"`
	} `json:"evaluation"`
	Autogen struct {
		PodControllers struct {
			Controllers []string `json:"controllers"`
		} `json:"podControllers"`
	} `json:"autogen"`
}

// isForAdmission reports whether a policy runs on admission requests. It does not if it only scans in the background,
// judges arbitrary JSON, or changes other objects than the request's.
func (s *spec) isForAdmission() bool {
	enabled := s.Evaluation.Admission.Enabled
	target := s.TargetMatchConstraints
	hasTarget := len(target.ResourceRules) > 0 || target.Expression != ""
	return (enabled == nil || *enabled) && s.Evaluation.Mode != "JSON" && !hasTarget
}

// definition is a parsed policy, which belongs to no cluster.
type definition struct {
	spec
	// kind is the policy's kind without the prefix "Namespaced".
	kind         string
	isNamespaced bool
	// rules has the policy as it is written, and then the rules generated for pod controllers.
	rules []*rule
	// fault says why the policy cannot be run on anything.
	fault error
	// unfilled is set if the matchConstraints have a ${variable}.
	unfilled error
}

// rule is a policy's expressions for some resources.
type rule struct {
	resources   []registration.NamedRuleWithOperations
	isGenerated bool
	mutations   []mutationStep
	// program is nil if the rule cannot be run.
	program *expr.Program
}

var definitionOf = check.PerText(func(object *manifest.Object) *definition {
	d := &definition{}
	d.kind, d.isNamespaced = strings.CutPrefix(yamlnode.TextAt(object.Node, "kind"), namespacedPrefix)
	d.fault = decode(object.Get("spec"), &d.spec)
	d.unfilled = unfilledIn(yamlnode.Get(object.Get("spec"), "matchConstraints"))
	if d.fault == nil {
		d.fault = unfilledIn(yamlnode.Get(object.Get("spec"), "validationActions"))
	}
	d.rules = append([]*rule{d.newRule(d.MatchConstraints.ResourceRules, "")}, d.generatedRules()...)
	return d
})

// decode decodes a spec, and ignores the fields that admission does not read.
func decode[T any](n *yaml.Node, into *T) error {
	for _, fault := range yamlnode.Decode(n, into) {
		if !fault.Unknown {
			return errors.New("its spec cannot be read: " + fault.Message)
		}
	}
	return nil
}

func unfilledIn(n *yaml.Node) error {
	if n == nil {
		return nil
	}
	return expr.Unfilled(string(yamlnode.AppendJSON(nil, n)))
}

// newRule returns the rule for resources that have a pod template at the path template.
// With an empty path, it returns the rule as the policy writes it.
func (d *definition) newRule(resources []registration.NamedRuleWithOperations, template string) *rule {
	r := &rule{resources: resources, isGenerated: template != ""}
	code := expr.Spec{
		Conditions:  slices.Clone(d.MatchConditions),
		FirstOnly:   true,
		Environment: clusterEnvironment,
	}
	if d.isNamespaced {
		code.Environment = namespacedEnvironment
	}
	rewrite := rewriteValidation
	switch d.kind {
	case validatingKind:
		code.Variables = slices.Clone(d.Variables)
		code.Validations = slices.Clone(d.Validations)
		for i, variable := range code.Variables {
			code.Variables[i].Expression = rewrite(variable.Expression, template)
		}
		for i, validation := range code.Validations {
			code.Validations[i].Expression = rewrite(validation.Expression, template)
			code.Validations[i].MessageExpression = rewrite(validation.MessageExpression, template)
		}
	case mutatingKind:
		// Kyverno rewrites neither the variables nor the JSON patches.
		rewrite = rewriteMutation
		code.Variables = d.Variables
		for _, m := range d.Mutations {
			switch {
			case m.PatchType == registration.PatchTypeJSONPatch && m.JSONPatch != nil:
				r.mutations = append(r.mutations, mutationStep{m.PatchType, m.JSONPatch.Expression})
			case m.PatchType == registration.PatchTypeApplyConfiguration && m.ApplyConfiguration != nil:
				text := rewrite(m.ApplyConfiguration.Expression, template)
				r.mutations = append(r.mutations, mutationStep{m.PatchType, text})
			}
		}
	}
	for _, step := range r.mutations {
		code.Values = append(code.Values, step.expression)
	}
	for i, condition := range code.Conditions {
		code.Conditions[i].Expression = rewrite(condition.Expression, template)
	}
	r.program = expr.New(code)
	return r
}
