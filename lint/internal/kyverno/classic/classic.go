// Package classic runs Kyverno's ClusterPolicy and Policy as its admission webhook would.
// It has no JMESPath, context or registry, and does not mutate. A rule that needs one of them is not run.
package classic

import (
	"cmp"
	"sync"

	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

const group = "kyverno.io"

// Load returns a cluster's classic policies.
func Load(cluster *check.View) (policies []policy.Policy) {
	entries := cluster.OfProject(group)
	exceptions := loadExceptions(cluster, entries)
	for _, e := range entries {
		if e.Group != group || e.Kind != "ClusterPolicy" && e.Kind != "Policy" {
			continue
		}
		p := &installed{
			compiled:     compiledOf(cluster, e),
			name:         e.Name,
			namespace:    e.KnownNamespace(),
			isNamespaced: e.Kind == "Policy",
			exceptions:   exceptions,
		}
		loaded := policy.Policy{Source: e}
		if len(p.mutating) > 0 {
			loaded.Mutate = func(r *policy.Request) policy.Result { return p.run(p.mutating, r) }
		}
		if len(p.validating) > 0 {
			loaded.Validate = func(r *policy.Request) policy.Result { return p.run(p.validating, r) }
		}
		policies = append(policies, loaded)
	}
	return policies
}

// installed is a policy in one cluster.
type installed struct {
	*compiled
	name string
	// namespace matters only for a namespaced Policy. It is empty if the manifest leaves it open.
	namespace    string
	isNamespaced bool
	exceptions   exceptions
}

func (p *installed) run(rules []*rule, r *policy.Request) (result policy.Result) {
	// With applyRules: One, a policy stops after the first rule that applies. So isReached becomes unknown after a
	// rule that may have applied.
	isReached := p.inScope(r)
	isCalled := sync.OnceValue(func() policy.Answer { return meetsConditions(p.conditions, r, nil) })
	for _, rule := range rules {
		if isReached == policy.No {
			break
		}
		applies := rule.selects(r).And(isReached)
		if applies == policy.No {
			continue
		}
		if applies = applies.And(isCalled()); applies == policy.No {
			continue
		}
		found := p.judge(rule, r, applies)
		result.Violations = append(result.Violations, found.Violations...)
		if found.NotRun != nil {
			result.NotRun = cmp.Or(result.NotRun, rule.nameInReason(found.NotRun))
			result.MaySet = append(result.MaySet, rule.maySet...)
		}
		if p.stopsAtFirst {
			isReached = isReached.And(found.isApplied.Not())
		}
	}
	if result.MaySet.AreIn(p.exceptions.text) {
		result.MaySet = policy.AnyKey // The mutation may make the object match an exception to any policy.
	}
	return result
}

// inScope decides whether a request is in the policy's scope: its namespace for a Policy, or the whole cluster.
func (p *installed) inScope(r *policy.Request) policy.Answer {
	if p.isNamespaced {
		return r.InOwnNamespace(p.namespace)
	}
	return policy.Yes
}

// judge runs a rule that may apply. An unknown answer to that matters only if the rule finds a violation.
func (p *installed) judge(rule *rule, r *policy.Request, applies policy.Answer) outcome {
	isExcepted, excluded := p.excepts(p.exceptions.enabled, rule, r)
	if applies = applies.And(isExcepted.Not()); applies == policy.No {
		return outcome{}
	}
	found := rule.check(r, excluded)
	found.isApplied = found.isApplied.And(applies)
	if len(found.Violations) == 0 {
		return found
	}
	wasViolated := rule.wasViolated(r, excluded)
	switch {
	case applies != policy.Yes && wasViolated:
		return outcome{}
	case applies != policy.Yes:
		return outcome{Result: policy.Result{NotRun: applies.Unknown}, isApplied: found.isApplied}
	}
	isEnforced := rule.actions.enforces(r)
	wouldBeExcepted, wouldBeExcluded := p.excepts(p.exceptions.disabled, rule, r)
	for i := range found.Violations {
		v := &found.Violations[i]
		v.Rule = rule.name
		v.Enforced = isEnforced != policy.No && !wasViolated
		switch {
		case wasViolated:
			v.Caveat = "Kyverno lets this update through, since the object broke the rule before"
		case isEnforced.Unknown != nil:
			v.Caveat = "the rule may only audit here: " + isEnforced.Unknown.Error()
		case wouldBeExcepted == policy.Yes || len(wouldBeExcluded) > 0:
			v.Help = "a PolicyException fits, but Kyverno's Deployment does not enable those of its namespace"
		}
	}
	found.isApplied = found.isApplied.And(policy.Known(!wasViolated))
	return found
}
