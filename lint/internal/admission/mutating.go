package admission

import (
	"context"
	"errors"
	"sync"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"

	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/apiserver/plugins"
)

var (
	mutatingKind        = schema.GroupKind{Group: registration.GroupName, Kind: "MutatingAdmissionPolicy"}
	mutatingBindingKind = schema.GroupKind{Group: registration.GroupName, Kind: "MutatingAdmissionPolicyBinding"}
)

type mutatingPolicy struct {
	*boundPolicy
	definition *mutating.Policy
	bindings   []*mutating.PolicyBinding
	evaluator  func() mutating.PolicyEvaluator
}

func loadMutating(o objects) (policies []*mutatingPolicy) {
	bindings := map[string][]*mutating.PolicyBinding{}
	for _, object := range o.cluster.Find(mutatingBindingKind) {
		if binding := new(mutating.PolicyBinding); o.storeAs(object, binding) {
			bindings[binding.Spec.PolicyName] = append(bindings[binding.Spec.PolicyName], binding)
		}
	}
	if len(bindings) == 0 {
		return nil
	}
	for _, object := range o.cluster.Find(mutatingKind) {
		p := &mutatingPolicy{definition: &mutating.Policy{}, bindings: bindings[object.Name]}
		if len(p.bindings) == 0 || !o.storeAs(object, p.definition) {
			continue
		}
		p.boundPolicy = newBoundPolicy(object, p.definition.Spec.ParamKind)
		p.evaluator = sync.OnceValue(func() mutating.PolicyEvaluator { return compileMutating(p.definition) })
		policies = append(policies, p)
	}
	return policies
}

// mutator implements apiserver.MutatingPolicies.
type mutator struct {
	*dispatcher
	admission *apiserver.Admission
}

// Mutate gives upstream's dispatcher the bindings that can be run offline.
func (d mutator) Mutate(ctx context.Context, request admission.Attributes) (complete bool, denial error) {
	if isPolicy(request.GetKind().GroupKind()) {
		return true, nil
	}
	complete = true
	var hooks []mutating.PolicyHook
	for _, policy := range d.mutating {
		for _, binding := range policy.bindings {
			hook, err := d.hookFor(request, policy, binding)
			if err != nil {
				complete = false
			} else if hook != nil {
				hooks = append(hooks, *hook)
			}
		}
	}
	upstream := mutating.NewDispatcher(nil, d.matcher, typeConverters{d.admission})
	return complete, upstream.Dispatch(ctx, request, d.converter, hooks)
}

// hookFor returns nil if the binding does not apply, and errSkipped if it might and cannot be run.
func (d *dispatcher) hookFor(request admission.Attributes, policy *mutatingPolicy, binding *mutating.PolicyBinding) (*mutating.PolicyHook, error) {
	definition, matched := *policy.definition, *binding
	lacksNamespace := d.lacksNamespace(request) && policy.needsNamespace(definition.Spec.MatchConstraints, binding.Spec.MatchResources)
	if lacksNamespace {
		definition.Spec.MatchConstraints, matched.Spec.MatchResources = byNameOnly(definition.Spec.MatchConstraints), byNameOnly(binding.Spec.MatchResources)
	}
	_, _, applies := d.match(request, mutating.NewMutatingAdmissionPolicyAccessor(&definition), mutating.NewMutatingAdmissionPolicyBindingAccessor(&matched))
	switch {
	case !applies:
		return nil, nil
	case policy.needsUser:
		return nil, errSkipped
	case lacksNamespace:
		d.skip(policy.boundPolicy, "it needs the Namespace %q, which is not in the input", request.GetNamespace())
		return nil, errSkipped
	case policy.hasSecretParameters():
		d.skip(policy.boundPolicy, "it could copy a Secret's values into fields that a report shows")
		return nil, errSkipped
	}
	found, err := d.parameters(policy.boundPolicy, binding.Spec.ParamRef, request.GetNamespace())
	if errors.Is(err, errSkipped) || err == nil && len(found) == 0 {
		return nil, err
	}
	scope := meta.RESTScopeRoot
	if binding.Spec.ParamRef != nil && binding.Spec.ParamRef.Namespace != "" {
		scope = meta.RESTScopeNamespace
	}
	return &mutating.PolicyHook{
		Policy: policy.definition, Bindings: []*mutating.PolicyBinding{binding}, Evaluator: policy.evaluator(),
		ParamInformer: foundParameters(found), ParamScope: scope, ConfigurationError: err,
	}, nil
}

// foundParameters is an informer that has only what one binding names, so it need not search.
type foundParameters []runtime.Object

var _ informers.GenericInformer = foundParameters{}

func (foundParameters) Informer() cache.SharedIndexInformer               { return plugins.Synced{} }
func (f foundParameters) Lister() cache.GenericLister                     { return f }
func (f foundParameters) ByNamespace(string) cache.GenericNamespaceLister { return f }
func (f foundParameters) List(labels.Selector) ([]runtime.Object, error)  { return f, nil }
func (f foundParameters) Get(string) (runtime.Object, error)              { return f[0], nil }

// typeConverters stands in for upstream's manager, which polls a server's OpenAPI documents.
type typeConverters struct{ admission *apiserver.Admission }

func (t typeConverters) GetTypeConverter(kind schema.GroupVersionKind) managedfields.TypeConverter {
	return t.admission.TypeConverter(kind)
}

func (typeConverters) Run(context.Context) {}
