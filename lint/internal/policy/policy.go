// Package policy is the interface between admission and a policy engine, such as Kyverno or Gatekeeper.
// An engine answers requests. Package admission runs the policies in order, and turns their answers into findings.
package policy

import (
	"cmp"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// Engine is a webhook that runs policies.
type Engine struct {
	// Load returns a cluster's policies, in the order in which the engine runs them. They must not keep the view.
	Load func(*check.View) []Policy
	// Remedy tells the user how to check with the engine's own program what Slipway cannot run.
	Remedy *finding.Remedy
}

// Policy is one policy of a cluster. Either function may be nil. Both are called concurrently, and for every request.
type Policy struct {
	// Source is the policy's manifest. Findings call the policy by its kind and name.
	Source   *index.Entry
	Mutate   func(*Request) Result
	Validate func(*Request) Result
}

// Result is a policy's answer. The zero Result accepts the request as it is.
type Result struct {
	Violations []Violation
	// NotRun says why the policy, or a rule of it, may match and was not run, as in "rule x needs JMESPath".
	// It quotes no value of an object.
	NotRun error
	// MaySet lists the keys that a mutation which was not run may set. If it is empty, any key may be set.
	MaySet Keys
	// Mutated is a changed copy of the request's object, or nil.
	Mutated Object
}

// IsEmpty reports whether the policy has nothing to say.
func (r Result) IsEmpty() bool { return len(r.Violations) == 0 && r.NotRun == nil && r.Mutated == nil }

// If keeps the result only if the policy applies. If that is unknown, a result that is not empty becomes NotRun.
func (r Result) If(applies Answer) Result {
	switch {
	case applies == Yes:
		return r
	case applies == No || r.IsEmpty():
		return Result{}
	}
	return Result{NotRun: cmp.Or(r.NotRun, applies.Unknown), MaySet: r.MaySet}
}

// Unless keeps the result if why is nil. Otherwise it is unknown whether the policy applies, and why is the reason.
func (r Result) Unless(why error) Result { return r.If(AnswerOf(true, why)) }

// Violation is one objection of a policy.
type Violation struct {
	// Rule names the part of the policy that objects, if its parts have names.
	Rule string
	// Enforced is true if the request is refused. Otherwise the policy only audits or warns.
	Enforced bool
	// Message is the policy's fixed text.
	Message string
	// Computed is a message made from the object. It replaces Message, unless it could show a Secret's values.
	Computed string
	// ReadsSecret is true if the policy looked up a Secret.
	ReadsSecret bool
	// Field is the faulty field, such as spec.containers[0].image, if the engine knows it. It need not exist.
	Field string
	// Code is the policy's code that found the violation. If Field is empty, the search for it uses the keys in Code.
	Code string
	// Caveat says why a cluster may answer otherwise, and makes a refusal a warning.
	Caveat string
	// Help is shown if there is no Caveat.
	Help string
}

// IsSame reports whether two violations say the same, whichever fields they are on.
func (v Violation) IsSame(other Violation) bool {
	return v.Rule == other.Rule && v.Message == other.Message && v.Computed == other.Computed && v.Code == other.Code
}
