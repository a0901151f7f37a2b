package apiserver

import (
	"errors"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Review is a request as the server sends it to a webhook.
type Review struct {
	admission.Attributes
	// IsDependent says that a controller makes the request, for a workload's pod or claim.
	IsDependent bool

	endpoint *endpoint
}

// Object returns the object in the request's version.
func (r Review) Object() runtime.Object { return r.endpoint.toVersioned(r.GetObject()) }

// OldObject returns the stored object in the request's version, or nil for a create.
func (r Review) OldObject() runtime.Object {
	if r.GetOldObject() == nil {
		return nil
	}
	return r.endpoint.toVersioned(r.GetOldObject())
}

// TypeConverter says how the lists of the kind merge.
func (r Review) TypeConverter() managedfields.TypeConverter { return r.endpoint.typeConverter() }

func (w *write) review() Review { return Review{w.attributes(), w.request.planned, w.endpoint} }

// Mutation is the answer of a cluster's mutating webhooks.
type Mutation struct {
	// Object is nil if nothing was changed.
	Object map[string]any
	Denial error
	// MaySet has the same meaning as Admitted.MaySet.
	MaySet []string
}

// ErrBadMutation is the denial of an object that cannot be decoded after a webhook has changed it.
var ErrBadMutation = errors.New("a mutating policy has given a field a value of the wrong type")

// callWebhooks runs the mutating webhooks, and reports whether they changed the object.
func (w *write) callWebhooks() bool {
	admitted := &w.verdict.Admitted
	if w.request.Admission.Webhooks == nil || admitted.Denial != nil || len(admitted.Refusals) > 0 {
		return false
	}
	answer := w.request.Admission.Webhooks(w.review())
	admitted.Denial = answer.Denial
	admitted.MaySet = append(admitted.MaySet, answer.MaySet...)
	if answer.Object == nil {
		return false
	}
	// The server drops the unknown fields of a webhook's patch.
	changed, faults := w.endpoint.decodeWithDefaults(yamlnode.FromValue(answer.Object))
	if changed == nil || slices.ContainsFunc(faults, func(f yamlnode.Fault) bool { return !f.Unknown }) {
		admitted.Denial = ErrBadMutation
		return false
	}
	// Overwrite the object in place, since the other steps hold a pointer to it.
	reflect.ValueOf(w.object).Elem().Set(reflect.ValueOf(changed).Elem())
	return true
}
