package celpolicy

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types/ref"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/cel/mutation/dynamic"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// apply patches the request's object with the value of a mutation's expression.
// The value is an apply configuration if types is set, and otherwise a JSON patch.
func (p *installed) apply(r *policy.Request, value ref.Val, types managedfields.TypeConverter) (runtime.Object, error) {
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

// merge merges an apply configuration into an object. Unlike Kubernetes' own patcher, it may set atomic fields.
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

// faultLists describes the lists in the patchers' errors, whose items come in random order.
var faultLists = []struct{ prefix, separator string }{
	{"type mismatch: ", "\n"},
	{"maps or structs: ", ", "},
	{"errors:\n", "\n"},
}

// sortFaults sorts the list in a patcher's error, so that the message is the same in each run.
func sortFaults(err error) error {
	for _, list := range faultLists {
		if before, after, found := strings.Cut(err.Error(), list.prefix); found {
			faults := slices.Sorted(strings.SplitSeq(after, list.separator))
			return errors.New(before + list.prefix + strings.Join(faults, list.separator))
		}
	}
	return err
}
