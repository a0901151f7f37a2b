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

// engines are sorted by the names of their webhooks, which is the order in which the server calls them.
var engines = []policy.Engine{gatekeeper.Engine, kyverno.Engine}

// enginePolicy is a policy of one of the engines.
type enginePolicy struct {
	policy.Policy
	// remedy tells the user how to check the objects that the policy was not run on.
	remedy *finding.Remedy
	// isFromNeighbour is true if the policy is not in this cluster, but in a unit that may be deployed to it.
	isFromNeighbour bool
}

func loadEngines(cluster *check.View) (mutating, validating []*enginePolicy) {
	isLoaded := map[*index.Entry]bool{}
	load := func(view *check.View) {
		for _, engine := range engines {
			loaded := slices.DeleteFunc(engine.Load(view), func(p policy.Policy) bool { return isLoaded[p.Source] })
			for _, one := range loaded {
				p := &enginePolicy{Policy: one, remedy: engine.Remedy, isFromNeighbour: view != cluster}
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
		Object:         policy.LazyObject(review.Object),
		OldObject:      policy.LazyObject(review.OldObject),
		Cluster:        d.cluster,
		Converter:      func() admission.ObjectInterfaces { return converterOf(d.cluster) },
		TypeConverter:  review.TypeConverter,
	}
	if r.IsNamespace() {
		r.Namespace = ""
	}
	return r
}

// failedMutation is the error that denies a request because an engine's mutation failed on it.
type failedMutation struct {
	policy    *enginePolicy
	violation policy.Violation
}

func (f failedMutation) Error() string { return f.violation.Message }

// mutateByEngines runs the engines' mutating policies in turn. Each sees the changes of the earlier ones.
func (d *dispatcher) mutateByEngines(review apiserver.Review) (answer apiserver.Mutation) {
	request := d.requestOf(review)
	for _, p := range d.engineMutating {
		result := d.ifInForce(p, p.Mutate(request))
		if result.NotRun != nil {
			d.recordNotRun(p.Source, p.remedy, result.NotRun)
			if len(result.MaySet) == 0 {
				result.MaySet = policy.AnyKey
			}
			answer.MaySet = append(answer.MaySet, result.MaySet...)
		}
		if i := slices.IndexFunc(result.Violations, func(v policy.Violation) bool { return v.Enforced }); i >= 0 {
			answer.Denial = cmp.Or[error](answer.Denial, failedMutation{p, result.Violations[i]})
		}
		if result.Mutated != nil {
			answer.Object = result.Mutated
			request = request.With(result.Mutated)
		}
	}
	return answer
}

// objection records that a policy had a violation for a workload. Kyverno finds the same violation in the workload's
// pods, where it is not reported again.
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
			d.recordNotRun(p.Source, p.remedy, result.NotRun)
		}
		d.reportViolations(t, request, p, d.withoutRepeats(t, p, result.Violations))
	}
}

// withoutRepeats records the violations of the subject itself, and drops a dependent's violations that repeat them.
func (d *dispatcher) withoutRepeats(t target, p *enginePolicy, all []policy.Violation) (kept []policy.Violation) {
	for _, v := range all {
		current := objection{p, v.Enforced}
		if t.dependent == nil {
			d.objections = append(d.objections, current)
		}
		if t.dependent == nil || !slices.Contains(d.objections, current) {
			kept = append(kept, v)
		}
	}
	return kept
}
