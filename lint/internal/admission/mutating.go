package admission

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/client-go/tools/cache"

	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/apiserver/plugins"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

type mutatingPolicy = loadedPolicy[mutating.Policy, mutating.PolicyBinding, mutating.PolicyEvaluator]

func loadMutating(cluster *check.View) []*mutatingPolicy {
	return load[mutating.PolicyBinding](cluster, mutatingKind, mutating.NewMutatingAdmissionPolicyAccessor, compileMutating)
}

// mutator implements apiserver.MutatingPolicies. It also stands in for upstream's manager
// of type converters, which polls a server's OpenAPI documents.
type mutator struct {
	*dispatcher
	*apiserver.Admission
}

func (mutator) Run(context.Context) {}

// Mutate gives upstream's dispatcher the bindings that can be run offline.
func (d mutator) Mutate(ctx context.Context, request admission.Attributes) (complete bool, denial error) {
	if isPolicy(request.GetKind().GroupKind()) {
		return true, nil
	}
	complete = true
	var hooks []mutating.PolicyHook
	for _, policy := range d.mutating {
		for _, binding := range policy.bindings {
			if hook, err := d.hookFor(request, policy, binding); err == nil {
				hooks = append(hooks, *hook)
			} else if errors.Is(err, errSkipped) {
				complete = false
			}
		}
	}
	upstream := mutating.NewDispatcher(nil, d.matcher, d)
	return complete, upstream.Dispatch(ctx, request, converterOf(d.cluster), hooks)
}

// hookFor fails with errNoMatch or errSkipped.
func (d *dispatcher) hookFor(request admission.Attributes, policy *mutatingPolicy, binding *mutating.PolicyBinding) (*mutating.PolicyHook, error) {
	if _, _, err := d.match(request, policy.boundPolicy, binding.Spec.MatchResources); err != nil {
		return nil, err
	}
	if policy.hasSecretParameters() {
		return nil, d.skip(policy.boundPolicy, "it could copy a Secret's values into fields that a report shows")
	}
	found, err := d.parameters(policy.boundPolicy, binding.Spec.ParamRef, request.GetNamespace())
	if errors.Is(err, errSkipped) || err == nil && len(found) == 0 {
		return nil, cmp.Or(err, errNoMatch)
	}
	scope := meta.RESTScopeRoot
	if binding.Spec.ParamRef != nil && binding.Spec.ParamRef.Namespace != "" {
		scope = meta.RESTScopeNamespace
	}
	return &mutating.PolicyHook{
		Policy: policy.definition, Bindings: []*mutating.PolicyBinding{binding}, Evaluator: policy.program(),
		ParamInformer: foundParameters(found), ParamScope: scope, ConfigurationError: err,
	}, nil
}

// foundParameters is an informer that has only what one binding names, so it need not search.
type foundParameters []runtime.Object

func (foundParameters) Informer() cache.SharedIndexInformer               { return plugins.Synced{} }
func (f foundParameters) Lister() cache.GenericLister                     { return f }
func (f foundParameters) ByNamespace(string) cache.GenericNamespaceLister { return f }
func (f foundParameters) List(labels.Selector) ([]runtime.Object, error)  { return f, nil }
func (f foundParameters) Get(string) (runtime.Object, error)              { return f[0], nil }
