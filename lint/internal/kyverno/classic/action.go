package classic

import (
	"cmp"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// action is Enforce, or Audit, which is the default. Old policies write them in lower case.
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

// applies decides whether the override is for the request's namespace. If it has both names and a selector, Kyverno
// needs both to match for Enforce, and only one of them for Audit.
func (o override) applies(r *policy.Request) policy.Answer {
	switch {
	case o.Action.enforces() == policy.Yes:
		return o.includes(r)
	case len(o.Names) > 0 && o.Selector != nil:
		return namespaces{Names: o.Names}.exempts(r).Or(namespaces{Selector: o.Selector}.exempts(r))
	}
	return o.exempts(r)
}

// actions decide whether a rule's failure refuses a request.
type actions struct {
	base      action
	overrides []override
}

func actionsOf(p *policySpec, v *validation) actions {
	a := actions{base: cmp.Or(v.FailureAction, p.ValidationFailureAction), overrides: v.FailureActionOverrides}
	// The policy's overrides can relax a rule that has an action of its own, but not tighten it.
	if len(a.overrides) == 0 && (v.FailureAction == "" || v.FailureAction.enforces() != policy.No) {
		a.overrides = p.ValidationFailureActionOverrides
	}
	return a
}

// enforces decides whether a failure refuses the request, by the first override that applies or else the usual action.
func (a actions) enforces(r *policy.Request) policy.Answer {
	if len(a.overrides) == 0 {
		return a.base.enforces()
	}
	applies := a.overrides[0].applies(r)
	then := a.overrides[0].Action.enforces()
	otherwise := actions{a.base, a.overrides[1:]}.enforces(r)
	switch {
	case applies == policy.Yes || then == otherwise:
		return then
	case applies == policy.No:
		return otherwise
	}
	return applies
}
