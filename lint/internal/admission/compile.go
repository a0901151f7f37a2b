package admission

import (
	registration "k8s.io/api/admissionregistration/v1"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"
)

func newCompiler() (*plugincel.CompositedCompiler, error) {
	return plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
}

// compileValidating assembles upstream's validator for a policy. Upstream exports the parts, but not the whole.
func compileValidating(policy *registration.ValidatingAdmissionPolicy) validating.Validator {
	spec := policy.Spec
	compiler, err := newCompiler()
	if err != nil {
		return validating.NewValidator(nil, nil, nil, nil, spec.FailurePolicy, err)
	}
	declared := declareVariables(compiler, spec.ParamKind, spec.Variables)
	var checks, annotations []plugincel.ExpressionAccessor
	messages := make([]plugincel.ExpressionAccessor, len(spec.Validations))
	for i, v := range spec.Validations {
		checks = append(checks, &validating.ValidationCondition{
			Expression: v.Expression,
			Message:    v.Message,
			Reason:     v.Reason,
		})
		if v.MessageExpression != "" {
			messages[i] = &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
		}
	}
	for _, annotation := range spec.AuditAnnotations {
		annotations = append(annotations, &validating.AuditAnnotationCondition{
			Key:             annotation.Key,
			ValueExpression: annotation.ValueExpression,
		})
	}
	evaluator := func(expressions []plugincel.ExpressionAccessor) plugincel.ConditionEvaluator {
		return compiler.CompileCondition(expressions, declared, environment.StoredExpressions)
	}
	matcher := compileConditions(compiler, declared, policy.Name, spec.MatchConditions, spec.FailurePolicy)
	return validating.NewValidator(
		evaluator(checks), matcher, evaluator(annotations), evaluator(messages), spec.FailurePolicy, nil)
}

// compileMutating assembles upstream's evaluator for a mutating policy.
func compileMutating(policy *mutating.Policy) mutating.PolicyEvaluator {
	spec := policy.Spec
	compiler, err := newCompiler()
	if err != nil {
		return mutating.PolicyEvaluator{Error: err}
	}
	declared := declareVariables(compiler, spec.ParamKind, spec.Variables)
	matcher := compileConditions(compiler, declared, policy.Name, spec.MatchConditions, spec.FailurePolicy)
	evaluator := mutating.PolicyEvaluator{CompositedCompiler: compiler, Matcher: matcher}
	declared.HasPatchTypes = true
	for _, mutation := range spec.Mutations {
		var code plugincel.ExpressionAccessor
		newPatcher := patch.NewApplyConfigurationPatcher
		if mutation.PatchType == registration.PatchTypeJSONPatch {
			code = &patch.JSONPatchCondition{Expression: mutation.JSONPatch.Expression}
			newPatcher = patch.NewJSONPatcher
		} else {
			code = &patch.ApplyConfigurationCondition{Expression: mutation.ApplyConfiguration.Expression}
		}
		compiled := compiler.CompileMutatingEvaluator(code, declared, environment.StoredExpressions)
		evaluator.Mutators = append(evaluator.Mutators, newPatcher(compiled))
	}
	return evaluator
}

// declareVariables compiles a policy's variables, and returns what its other expressions may name.
func declareVariables(
	compiler *plugincel.CompositedCompiler, paramKind *registration.ParamKind, variables []registration.Variable,
) plugincel.OptionalVariableDeclarations {
	declared := plugincel.OptionalVariableDeclarations{HasParams: paramKind != nil, HasAuthorizer: true}
	for _, variable := range variables {
		named := &validating.Variable{Name: variable.Name, Expression: variable.Expression}
		compiler.CompileAndStoreVariable(named, declared, environment.StoredExpressions)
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
		expressions = append(expressions, &matchconditions.MatchCondition{
			Name:       condition.Name,
			Expression: condition.Expression,
		})
	}
	compiled := compiler.CompileCondition(expressions, declared, environment.StoredExpressions)
	return matchconditions.NewMatcher(compiled, onFailure, "policy", "validate", policyName)
}
