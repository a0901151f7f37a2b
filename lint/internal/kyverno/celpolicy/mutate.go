package celpolicy

import (
	"errors"
	"maps"
	"reflect"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/cel/mutation"

	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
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

// mutate runs the mutation, but withholds a change that could copy a Secret's values.
func (p *installed) mutate(r *policy.Request) policy.Result {
	result := p.change(r)
	if result.Mutated == nil {
		return result
	}
	if r.Kind.GroupKind() != reftable.Secret {
		if secret.IsWithin(yamlnode.FromValue(r.Object())) {
			return policy.Result{NotRun: policy.ErrCopiesSecret}
		}
		return result
	}
	// No value was copied if the change is the same for a Secret without its values.
	blank := r.With(withoutValues(r.Object()))
	blank.OldObject = func() policy.Object { return withoutValues(r.OldObject()) }
	if !reflect.DeepEqual(withoutValues(p.change(blank).Mutated), withoutValues(result.Mutated)) {
		return policy.Result{NotRun: policy.ErrCopiesSecret}
	}
	return result
}

// withoutValues returns a copy of a Secret in which each value of data is empty.
func withoutValues(object policy.Object) policy.Object {
	data, hasData := object["data"].(policy.Object)
	if !hasData {
		return object
	}
	keys := policy.Object{}
	for key := range data {
		keys[key] = ""
	}
	object = maps.Clone(object)
	object["data"] = keys
	return object
}

func (p *installed) change(r *policy.Request) policy.Result {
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
		result.Violations[i].Caveat = "up to 1.17, Kyverno admits an object on which a mutation fails"
	}
	return result
}

// mutateAgain is the second call of the webhook, which Kyverno always asks for. The server makes that call only if
// another webhook has changed the object, which is not known. So only an idempotent change is kept.
func (p *installed) mutateAgain(r *policy.Request) policy.Result {
	second := p.mutate(r).Mutated
	if second == nil || p.mutate(r.With(second)).Mutated != nil {
		return policy.Result{}
	}
	return policy.Result{Mutated: second}
}

func (p *installed) applyAll(r *policy.Request, rule *rule, run *expr.Run) (policy.Object, error) {
	object := r.Object()
	copies := 0
	for _, step := range rule.mutations {
		value, err := run.Value(step.expression)
		if err != nil {
			return nil, err
		}
		copies += copiesIn(value)
		if copies > maxCopies || expr.IsTooLarge(value) {
			return nil, expr.ErrTooCostly
		}
		var converter managedfields.TypeConverter
		if step.patchType == registration.PatchTypeApplyConfiguration {
			if r.Cluster.Lookup(r.Kind) == nil {
				return nil, errors.New("it merges into an object whose schema is not in the input")
			}
			converter = r.TypeConverter()
		}
		patched, err := p.apply(r.With(object), value, converter)
		if err != nil {
			return nil, run.Failure(step.expression, sortFaults(err))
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
			if operation, ok := items.Next().(*mutation.JSONPatchVal); ok && operation.Op == "copy" {
				copies++
			}
		}
	}
	return copies
}
