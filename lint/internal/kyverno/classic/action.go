package classic

import (
	"cmp"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// action is Enforce or Audit, which is the default. Old policies have them in lower case.
type action string

func (a action) enforces() policy.Answer {
	if isUnfilled(string(a)) {
		return policy.Maybe(policy.ErrUnfilled)
	}
	return policy.Known(a == "Enforce" || a == "enforce")
}

// override is another action for some namespaces.
type override struct {
	Action action `json:"action"`
	namespaces
}

// applies follows Kyverno where an override has both names and a selector: an object must meet both
// to be refused, and only one to be spared.
func (o override) applies(r *policy.Request) policy.Answer {
	switch {
	case o.Action.enforces() == policy.Yes:
		return o.include(r)
	case len(o.Names) > 0 && o.Selector != nil:
		return namespaces{Names: o.Names}.exempt(r).Or(namespaces{Selector: o.Selector}.exempt(r))
	}
	return o.exempt(r)
}

// actions say what a rule's failure leads to.
type actions struct {
	usual     action
	overrides []override
}

func actionsOf(p *policySpec, v *validation) actions {
	a := actions{usual: cmp.Or(v.FailureAction, p.ValidationFailureAction), overrides: v.FailureActionOverrides}
	// The policy's overrides can relax a rule that has an action of its own, but not tighten it.
	if len(a.overrides) == 0 && (v.FailureAction == "" || v.FailureAction.enforces() != policy.No) {
		a.overrides = p.ValidationFailureActionOverrides
	}
	return a
}

// enforce follows the first override that applies.
func (a actions) enforce(r *policy.Request) policy.Answer {
	if len(a.overrides) == 0 {
		return a.usual.enforces()
	}
	applies := a.overrides[0].applies(r)
	then := a.overrides[0].Action.enforces()
	otherwise := actions{a.usual, a.overrides[1:]}.enforce(r)
	switch {
	case applies == policy.Yes || then == otherwise:
		return then
	case applies == policy.No:
		return otherwise
	}
	return applies
}
