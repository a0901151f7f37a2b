package apiserver

import (
	"fmt"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Verdict is the server's answer.
type Verdict struct {
	// Faults are what decoding found.
	Faults []yamlnode.Fault
	// Errors are the reasons why the server refuses the object.
	Errors field.ErrorList
	// Conditional are the refusals that only some clusters give.
	Conditional field.ErrorList
	// RefusedIn has the refusals that only one apply mode meets. It leaves out modes that the request does not use.
	RefusedIn map[unit.ApplyMode]field.ErrorList
	// Admitted is the answer of admission.
	Admitted Admitted
	// Warnings are the server's own warnings.
	Warnings []string
	// Unchecked says why the object was not judged in full.
	Unchecked string
	// Before and After are the two sides of an update, with their defaults.
	Before, After *yaml.Node
	// NeedsRecreation is true for a recreated object that would be refused as an update.
	NeedsRecreation bool
	// HoldsForRepeat is true for a create if applying the same manifest again would get the same verdict.
	HoldsForRepeat bool

	// write is nil if the object could not be decoded, or if upstream's code crashed on it.
	write *write
}

// AddWarning implements the server's warning.Recorder.
func (v *Verdict) AddWarning(_, text string) { v.Warnings = append(v.Warnings, text) }

// refuseIn records errors that only one apply mode meets.
func (v *Verdict) refuseIn(mode unit.ApplyMode, errs ...*field.Error) {
	if len(errs) == 0 {
		return
	}
	if v.RefusedIn == nil {
		v.RefusedIn = map[unit.ApplyMode]field.ErrorList{}
	}
	v.RefusedIn[mode] = append(v.RefusedIn[mode], errs...)
}

// Decoded reports whether there is an object for Stored and Review.
func (v *Verdict) Decoded() bool { return v != nil && v.write != nil }

// Stored returns the object as the server would store it, in the request's version.
func (v *Verdict) Stored() runtime.Object { return v.write.endpoint.toVersioned(v.write.object) }

// StoredNode returns the stored object as YAML nodes.
func (v *Verdict) StoredNode() *yaml.Node { return v.write.endpoint.toNode(v.write.object) }

// Review returns the request as a validating policy or webhook sees it.
func (v *Verdict) Review() Review { return v.write.review() }

// recordCrash turns a panic in upstream's code into an error. It must be deferred.
func (v *Verdict) recordCrash(subject string) {
	if cause := recover(); cause != nil {
		err := fmt.Errorf("the API server's validation crashes on %s: %v", subject, cause)
		v.Errors = append(v.Errors, field.InternalError(nil, err))
		v.write = nil
	}
}
