package celpolicy

import (
	"context"
	"errors"
	"reflect"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	admissionv1 "k8s.io/api/admission/v1"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/cel/mutation"
	"k8s.io/apiserver/pkg/cel/mutation/dynamic"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

// maxCopies keeps JSON patches from filling the memory.
const maxCopies = 10

type mutationStep struct {
	patchType  registration.PatchType
	expression string
}

func (p *loaded) mutate(r *policy.Request) policy.Result {
	result := p.answer(r, func(rule *rule, run *expr.Run) policy.Result {
		object, err := p.applyAll(r, rule, run)
		switch {
		case err != nil:
			return p.fail(err)
		case reflect.DeepEqual(object, r.Object()):
			return policy.Result{}
		}
		return policy.Result{Mutated: object}
	})
	for i := range result.Violations {
		result.Violations[i].Enforced = true
	}
	return result
}

// mutateAgain is the second call of the webhook, which Kyverno always asks for. It comes only if another webhook has
// changed the object, which is not known. So it counts only for a mutation that does no harm when it is repeated.
func (p *loaded) mutateAgain(r *policy.Request) policy.Result {
	second := p.mutate(r).Mutated
	if second == nil || p.mutate(r.With(second)).Mutated != nil {
		return policy.Result{}
	}
	return policy.Result{Mutated: second}
}

func (p *loaded) applyAll(r *policy.Request, rule *rule, run *expr.Run) (policy.Object, error) {
	object, copies := r.Object(), 0
	for _, step := range rule.mutations {
		value, err := run.Value(step.expression)
		if err != nil {
			return nil, err
		}
		if copies += copiesIn(value); copies > maxCopies || expr.IsTooLarge(value) {
			return nil, expr.ErrTooCostly
		}
		var types managedfields.TypeConverter
		if step.patchType == registration.PatchTypeApplyConfiguration {
			if r.Cluster.Lookup(r.Kind) == nil {
				return nil, errors.New("it merges into an object whose schema is not in the input")
			}
			types = r.TypeConverter()
		}
		patched, err := p.apply(r.With(object), value, types)
		if err != nil {
			return nil, run.Failure(step.expression, err)
		}
		object = stored.Unstructured(patched)
		run.SetObject(object)
	}
	return object, nil
}

// copiesIn counts the operations of a JSON patch that can double an object.
func copiesIn(value ref.Val) (copies int) {
	if list, isList := value.(traits.Lister); isList {
		for items := list.Iterator(); items.HasNext() == types.True; {
			if operation, isOne := items.Next().(*mutation.JSONPatchVal); isOne && operation.Op == "copy" {
				copies++
			}
		}
	}
	return copies
}

// apply takes the value for an apply configuration if it is given the types, and otherwise for a JSON patch.
func (p *loaded) apply(r *policy.Request, value ref.Val, types managedfields.TypeConverter) (runtime.Object, error) {
	request := r.Attributes()
	patcher := patch.NewJSONPatcher(evaluated{value})
	if types != nil {
		if configuration, isObject := value.(*dynamic.ObjectVal); isObject && p.Evaluation.UseServerSideApply {
			return merge(request.GetObject(), configuration, types)
		}
		patcher = patch.NewApplyConfigurationPatcher(evaluated{value})
	}
	return patcher.Patch(context.Background(), patch.Request{
		VersionedAttributes: &admission.VersionedAttributes{
			Attributes:      request,
			VersionedKind:   r.Kind,
			VersionedObject: admission.NewLazyObject(request.GetObject()),
		},
		ObjectInterfaces: r.Converter(),
		TypeConverter:    types,
	}, 0)
}

// merge may also set atomic fields, which Kubernetes' own patcher refuses.
func merge(object runtime.Object, value *dynamic.ObjectVal, types managedfields.TypeConverter) (runtime.Object, error) {
	configuration := &unstructured.Unstructured{}
	configuration.Object, _ = value.Value().(policy.Object)
	configuration.SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
	applied, err := types.ObjectToTyped(configuration)
	if err != nil {
		return nil, err
	}
	live, err := types.ObjectToTyped(object, typed.AllowDuplicates)
	if err != nil {
		return nil, err
	}
	merged, err := live.Merge(applied)
	if err != nil {
		return nil, err
	}
	return types.TypedToObject(merged)
}

// evaluated hands a value to Kubernetes' patchers, which would otherwise evaluate it in their own environment.
type evaluated struct{ value ref.Val }

func (evaluated) CompilationErrors() []error { return nil }

func (e evaluated) ForInput(
	context.Context, *admission.VersionedAttributes, *admissionv1.AdmissionRequest,
	plugincel.OptionalVariableBindings, *corev1.Namespace, int64,
) (plugincel.EvaluationResult, int64, error) {
	return plugincel.EvaluationResult{EvalResult: e.value}, 0, nil
}
