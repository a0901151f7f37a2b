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

// spec is what admission reads of a policy of any kind and version.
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

// isForAdmission is false for a policy that only scans, judges other JSON than objects, or changes other objects.
func (s *spec) isForAdmission() bool {
	enabled, target := s.Evaluation.Admission.Enabled, s.TargetMatchConstraints
	hasTarget := len(target.ResourceRules) > 0 || target.Expression != ""
	return (enabled == nil || *enabled) && s.Evaluation.Mode != "JSON" && !hasTarget
}

// definition is what a policy's text says.
type definition struct {
	spec
	// kind is without the prefix of a namespaced one.
	kind         string
	isNamespaced bool
	// rules are the policy as it is written, and then those for pod controllers.
	rules []*rule
	// fault says why the policy cannot be run on anything.
	fault error
	// unfilled is the fault of matchConstraints that hold a variable.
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

// decode passes over the fields that admission does not read.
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

// newRule is for objects that have a pod's template at a path, or with an empty path for the policy's own resources.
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
		code.Variables, code.Validations = slices.Clone(d.Variables), slices.Clone(d.Validations)
		for i, variable := range code.Variables {
			code.Variables[i].Expression = rewrite(variable.Expression, template)
		}
		for i, validation := range code.Validations {
			code.Validations[i].Expression = rewrite(validation.Expression, template)
			code.Validations[i].MessageExpression = rewrite(validation.MessageExpression, template)
		}
	case mutatingKind:
		// Kyverno rewrites neither the variables nor the JSON patches.
		rewrite, code.Variables = rewriteMutation, d.Variables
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
