// Package policy is what a policy engine, such as Kyverno or Gatekeeper, is written against.
// An engine answers requests. Package admission puts the answers in order, on their lines and into words.
package policy

import (
	"cmp"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// Engine is a webhook that runs policies.
type Engine struct {
	// Load gives a cluster's policies, in the order in which the engine runs them. They must not hold on to the view.
	Load func(*check.View) []Policy
	// Remedy says how the engine's own program checks what is not run.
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
	// MaySet is for a mutation that is not run. Without it, that may set any key.
	MaySet Keys
	// Mutated is a changed copy of the request's object, or nil.
	Mutated Object
}

// IsEmpty reports whether the policy has nothing to say.
func (r Result) IsEmpty() bool { return len(r.Violations) == 0 && r.NotRun == nil && r.Mutated == nil }

// If keeps the result only if the policy applies. If that is unknown, a policy that has something to say is not run.
func (r Result) If(applies Answer) Result {
	switch {
	case applies == Yes:
		return r
	case applies == No || r.IsEmpty():
		return Result{}
	}
	return Result{NotRun: cmp.Or(r.NotRun, applies.Unknown), MaySet: r.MaySet}
}

// Unless is If for a policy that applies, unless there is a reason to doubt that.
func (r Result) Unless(why error) Result { return r.If(AnswerOf(true, why)) }

// Violation is one objection of a policy.
type Violation struct {
	// Rule names the part of the policy that objects, if its parts have names.
	Rule string
	// Enforced says that the request is refused. Otherwise the policy only audits or warns.
	Enforced bool
	// Message is the policy's own text. Computed takes its place, unless it could show a Secret's values.
	Message, Computed string
	// ReadsSecret says that a Secret was looked up.
	ReadsSecret bool
	// Field is the faulty field, such as spec.containers[0].image, if the engine knows it. It need not exist.
	Field string
	// Code is the text that has decided. Without a Field, the field is searched for among the keys that it names.
	Code string
	// Caveat says why a cluster may answer otherwise, and makes a refusal a warning.
	Caveat string
	// Help is shown if there is no Doubt.
	Help string
}

// IsSame reports whether two violations say the same, whichever fields they are on.
func (v Violation) IsSame(other Violation) bool {
	return v.Rule == other.Rule && v.Message == other.Message && v.Computed == other.Computed && v.Code == other.Code
}
