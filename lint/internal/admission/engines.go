package admission

import (
	"cmp"
	"slices"

	"k8s.io/apiserver/pkg/admission"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/kyverno"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// engines are in the order of their webhooks' names, in which the server calls them.
var engines = []policy.Engine{gatekeeper.Engine, kyverno.Engine}

// enginePolicy is a policy of one of the engines.
type enginePolicy struct {
	policy.Policy
	// remedy is the way to check what it was not run on.
	remedy *finding.Remedy
	// isOfNeighbour says that it is only in a unit which may go to the same cluster.
	isOfNeighbour bool
}

func loadEngines(cluster *check.View) (mutating, validating []*enginePolicy) {
	isLoaded := map[*index.Entry]bool{}
	load := func(view *check.View) {
		for _, engine := range engines {
			loaded := slices.DeleteFunc(engine.Load(view), func(p policy.Policy) bool { return isLoaded[p.Source] })
			for _, one := range loaded {
				p := &enginePolicy{Policy: one, remedy: engine.Remedy, isOfNeighbour: view != cluster}
				isLoaded[p.Source] = true
				if p.Mutate != nil {
					mutating = append(mutating, p)
				}
				if p.Validate != nil {
					validating = append(validating, p)
				}
			}
		}
	}
	load(cluster)
	cluster.WithNeighbours(load)
	return mutating, validating
}

func (d *dispatcher) requestOf(review apiserver.Review) *policy.Request {
	r := &policy.Request{
		Kind:           review.GetKind(),
		Resource:       review.GetResource(),
		Operation:      review.GetOperation(),
		Namespace:      review.GetNamespace(),
		Name:           review.GetName(),
		NamespaceKnown: d.subject.KnownNamespace != "",
		IsDependent:    review.IsDependent,
		Object:         policy.Lazily(review.Object),
		OldObject:      policy.Lazily(review.OldObject),
		Cluster:        d.cluster,
		Converter:      func() admission.ObjectInterfaces { return converterOf(d.cluster) },
		TypeConverter:  review.TypeConverter,
	}
	if r.IsNamespace() {
		r.Namespace = ""
	}
	return r
}

// failedMutation is the denial of a request on which an engine's mutation has failed.
type failedMutation struct {
	policy    *enginePolicy
	violation policy.Violation
}

func (f failedMutation) Error() string { return f.violation.Message }

// mutateByEngines hands each policy the object as the one before has left it.
func (d *dispatcher) mutateByEngines(review apiserver.Review) (answer apiserver.Mutation) {
	request := d.requestOf(review)
	for _, p := range d.engineMutating {
		result := d.ifInForce(p, p.Mutate(request))
		if result.NotRun != nil {
			d.leaveOut(p.Source, p.remedy, result.NotRun)
			if len(result.MaySet) == 0 {
				result.MaySet = policy.AnyKey
			}
			answer.MaySet = append(answer.MaySet, result.MaySet...)
		}
		if i := slices.IndexFunc(result.Violations, func(v policy.Violation) bool { return v.Enforced }); i >= 0 {
			answer.Denial = cmp.Or[error](answer.Denial, failedMutation{p, result.Violations[i]})
		}
		if result.Mutated != nil {
			answer.Object, request = result.Mutated, request.With(result.Mutated)
		}
	}
	return answer
}

// objection is what a policy has said of a workload. Kyverno says the same of its pods, which is not reported again.
type objection struct {
	policy   *enginePolicy
	enforced bool
}

func (d *dispatcher) validateByEngines(t target) {
	if len(d.engineValidating) == 0 {
		return
	}
	request := d.requestOf(t.verdict.Review())
	for _, p := range d.engineValidating {
		result := d.ifInForce(p, p.Validate(request))
		if result.NotRun != nil {
			d.leaveOut(p.Source, p.remedy, result.NotRun)
		}
		d.placeViolations(t, request, p, d.unsaid(t, p, result.Violations))
	}
}

// unsaid notes the violations of the subject itself, and leaves out those of its dependents that repeat them.
func (d *dispatcher) unsaid(t target, p *enginePolicy, violations []policy.Violation) (kept []policy.Violation) {
	for _, v := range violations {
		said := objection{p, v.Enforced}
		if t.dependent == nil {
			d.objections = append(d.objections, said)
		}
		if t.dependent == nil || !slices.Contains(d.objections, said) {
			kept = append(kept, v)
		}
	}
	return kept
}
