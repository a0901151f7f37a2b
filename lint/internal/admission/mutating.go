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
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

type mutatingPolicy = loadedPolicy[mutating.Policy, mutating.PolicyBinding, mutating.PolicyEvaluator]

func loadMutating(cluster *check.View) []*mutatingPolicy {
	access := mutating.NewMutatingAdmissionPolicyAccessor
	return load[mutating.PolicyBinding](cluster, mutatingKind, access, compileMutating)
}

// mutator implements apiserver.MutatingPolicies. It also replaces upstream's manager
// of type converters, which polls a server's OpenAPI documents.
type mutator struct {
	*dispatcher
	*apiserver.Admission
}

// Run implements upstream's manager of type converters. There is nothing to poll.
func (mutator) Run(context.Context) {}

// Mutate runs upstream's dispatcher on the bindings that can run offline.
func (m mutator) Mutate(ctx context.Context, request admission.Attributes) (complete bool, denial error) {
	if isPolicy(request.GetKind().GroupKind()) {
		return true, nil
	}
	complete = true
	var hooks []mutating.PolicyHook
	for _, p := range m.mutating {
		for _, binding := range p.bindings {
			if hook, err := m.hookFor(request, p, binding); err == nil {
				hooks = append(hooks, *hook)
			} else if errors.Is(err, errSkipped) {
				complete = false
			}
		}
	}
	upstream := mutating.NewDispatcher(nil, m.matcher, m)
	return complete, upstream.Dispatch(ctx, request, converterOf(m.cluster), hooks)
}

// hookFor prepares one binding for upstream's dispatcher. It fails with errNoMatch or errSkipped.
func (d *dispatcher) hookFor(
	request admission.Attributes, p *mutatingPolicy, binding *mutating.PolicyBinding,
) (*mutating.PolicyHook, error) {
	if _, _, err := d.match(request, p.boundPolicy, binding.Spec.MatchResources); err != nil {
		return nil, err
	}
	if p.hasSecretParameters() {
		return nil, d.skip(p.boundPolicy, policy.ErrCopiesSecret)
	}
	found, err := d.parameters(p.boundPolicy, binding.Spec.ParamRef, request.GetNamespace())
	if errors.Is(err, errSkipped) || err == nil && len(found) == 0 {
		return nil, cmp.Or(err, errNoMatch)
	}
	scope := meta.RESTScopeRoot
	if binding.Spec.ParamRef != nil && binding.Spec.ParamRef.Namespace != "" {
		scope = meta.RESTScopeNamespace
	}
	return &mutating.PolicyHook{
		Policy:             p.definition,
		Bindings:           []*mutating.PolicyBinding{binding},
		Evaluator:          p.program(),
		ParamInformer:      foundParameters(found),
		ParamScope:         scope,
		ConfigurationError: err,
	}, nil
}

// foundParameters is an informer that holds only the parameters of one binding, so it ignores names and selectors.
type foundParameters []runtime.Object

func (foundParameters) Informer() cache.SharedIndexInformer               { return plugins.SyncedInformer{} }
func (f foundParameters) Lister() cache.GenericLister                     { return f }
func (f foundParameters) ByNamespace(string) cache.GenericNamespaceLister { return f }
func (f foundParameters) List(labels.Selector) ([]runtime.Object, error)  { return f, nil }
func (f foundParameters) Get(string) (runtime.Object, error)              { return f[0], nil }
