package admission

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	registration "k8s.io/api/admissionregistration/v1"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

var objectPath = lazy.Regexp(`\bobject((?:\.\??\w+)+)`)

// compile assembles upstream's validator, for which it exports the parts but not the whole.
func compile(policy *registration.ValidatingAdmissionPolicy) validating.Validator {
	spec := policy.Spec
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return validating.NewValidator(nil, nil, nil, nil, spec.FailurePolicy, err)
	}
	declared := declareVariables(compiler, spec.ParamKind, spec.Variables)
	var checks, annotations []plugincel.ExpressionAccessor
	messages := make([]plugincel.ExpressionAccessor, len(spec.Validations))
	for i, v := range spec.Validations {
		checks = append(checks, &validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason})
		if v.MessageExpression != "" {
			messages[i] = &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
		}
	}
	for _, annotation := range spec.AuditAnnotations {
		annotations = append(annotations, &validating.AuditAnnotationCondition{Key: annotation.Key, ValueExpression: annotation.ValueExpression})
	}
	evaluator := func(expressions []plugincel.ExpressionAccessor) plugincel.ConditionEvaluator {
		return compiler.CompileCondition(expressions, declared, environment.StoredExpressions)
	}
	matcher := compileConditions(compiler, declared, policy.Name, spec.MatchConditions, spec.FailurePolicy)
	return validating.NewValidator(evaluator(checks), matcher, evaluator(annotations), evaluator(messages), spec.FailurePolicy, nil)
}

// compileMutating does the same for a mutating policy.
func compileMutating(policy *mutating.Policy) mutating.PolicyEvaluator {
	spec := policy.Spec
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return mutating.PolicyEvaluator{Error: err}
	}
	declared := declareVariables(compiler, spec.ParamKind, spec.Variables)
	evaluator := mutating.PolicyEvaluator{CompositedCompiler: compiler, Matcher: compileConditions(compiler, declared, policy.Name, spec.MatchConditions, spec.FailurePolicy)}
	declared.HasPatchTypes = true
	for _, mutation := range spec.Mutations {
		var code plugincel.ExpressionAccessor
		newPatcher := patch.NewApplyConfigurationPatcher
		if mutation.PatchType == registration.PatchTypeJSONPatch {
			code, newPatcher = &patch.JSONPatchCondition{Expression: mutation.JSONPatch.Expression}, patch.NewJSONPatcher
		} else {
			code = &patch.ApplyConfigurationCondition{Expression: mutation.ApplyConfiguration.Expression}
		}
		evaluator.Mutators = append(evaluator.Mutators, newPatcher(compiler.CompileMutatingEvaluator(code, declared, environment.StoredExpressions)))
	}
	return evaluator
}

// declareVariables compiles a policy's variables, and returns what its other expressions may name.
func declareVariables(compiler *plugincel.CompositedCompiler, paramKind *registration.ParamKind, variables []registration.Variable) plugincel.OptionalVariableDeclarations {
	declared := plugincel.OptionalVariableDeclarations{HasParams: paramKind != nil, HasAuthorizer: true}
	for _, variable := range variables {
		compiler.CompileAndStoreVariable(&validating.Variable{Name: variable.Name, Expression: variable.Expression}, declared, environment.StoredExpressions)
	}
	return declared
}

// compileConditions returns nil for a policy without match conditions.
func compileConditions(
	compiler *plugincel.CompositedCompiler, declared plugincel.OptionalVariableDeclarations,
	policyName string, conditions []registration.MatchCondition, onFailure *registration.FailurePolicyType,
) matchconditions.Matcher {
	if len(conditions) == 0 {
		return nil
	}
	var expressions []plugincel.ExpressionAccessor
	for _, condition := range conditions {
		expressions = append(expressions, &matchconditions.MatchCondition{Name: condition.Name, Expression: condition.Expression})
	}
	return matchconditions.NewMatcher(compiler.CompileCondition(expressions, declared, environment.StoredExpressions), onFailure, "policy", "validate", policyName)
}

// describe places decision i of count at the field that its expression reads.
// A computed message could spell out a secret, so then only the fixed one is given.
func describe(p *validatingPolicy, root *yaml.Node, i, count int, decision validating.PolicyDecision, secret bool) (at *yaml.Node, message string) {
	at, message = root, decision.Message
	if count != len(p.definition.Spec.Validations) {
		if secret {
			message = "an expression could not be evaluated"
		}
		return at, message
	}
	validation := p.definition.Spec.Validations[i]
	code := validation.Expression
	for _, variable := range slices.Backward(p.definition.Spec.Variables) {
		// A variable that is only a field stands for it, so that variables.pod.containers is found.
		if name, field := "variables."+variable.Name, strings.TrimSpace(variable.Expression); objectPath().FindString(field) == field {
			code = strings.ReplaceAll(code, name+".", field+".")
		}
		if strings.Contains(code, "variables."+variable.Name) {
			code += " " + variable.Expression
		}
	}
	at = fieldReadBy(code, root)
	if secret {
		message = cmp.Or(validation.Message, "failed expression: "+strings.TrimSpace(validation.Expression))
	}
	return at, message
}

// fieldReadBy is the deepest of the object's fields that the code names, and of those the first.
func fieldReadBy(code string, object *yaml.Node) *yaml.Node {
	at, depth := object, 0
	for _, path := range objectPath().FindAllStringSubmatch(code, -1) {
		reached, _ := yamlnode.Follow(object, strings.ReplaceAll(path[1], "?", ""))
		if steps := yamlnode.StepsBetween(object, reached); len(steps) > depth && path[1] != ".kind" && path[1] != ".apiVersion" {
			at, depth = reached, len(steps)
		}
	}
	return at
}
