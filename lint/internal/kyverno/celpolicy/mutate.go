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

var errCopiesSecret = errors.New("it could copy a Secret's values into fields that a report shows")

// maxCopies keeps JSON patches from filling the memory.
const maxCopies = 10

type mutationStep struct {
	patchType  registration.PatchType
	expression string
}

func (p *loaded) mutate(r *policy.Request) policy.Result {
	result := p.change(r)
	if result.Mutated == nil {
		return result
	}
	if r.Kind.GroupKind() != reftable.Secret {
		if secret.IsWithin(yamlnode.FromValue(r.Object())) {
			return policy.Result{NotRun: errCopiesSecret}
		}
		return result
	}
	// Nothing is copied if the change is the same without the values.
	blank := r.With(withoutValues(r.Object()))
	blank.OldObject = func() policy.Object { return withoutValues(r.OldObject()) }
	if !reflect.DeepEqual(withoutValues(p.change(blank).Mutated), withoutValues(result.Mutated)) {
		return policy.Result{NotRun: errCopiesSecret}
	}
	return result
}

// withoutValues gives a copy of a Secret that has only the keys of its data.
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

func (p *loaded) change(r *policy.Request) policy.Result {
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
		var converter managedfields.TypeConverter
		if step.patchType == registration.PatchTypeApplyConfiguration {
			if r.Cluster.Lookup(r.Kind) == nil {
				return nil, errors.New("it merges into an object whose schema is not in the input")
			}
			converter = r.TypeConverter()
		}
		patched, err := p.apply(r.With(object), value, converter)
		if err != nil {
			return nil, run.Failure(step.expression, inOrder(err))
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
