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

// Load gives a cluster's classic policies.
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
	// namespace counts only for a Policy, and is empty if that leaves it open.
	namespace    string
	isNamespaced bool
	exceptions   exceptions
}

func (p *installed) run(rules []*rule, r *policy.Request) (result policy.Result) {
	// hasTurn is in doubt after a rule that may have been the one that a policy stops at.
	hasTurn := p.covers(r)
	isCalled := sync.OnceValue(func() policy.Answer { return meetsConditions(p.conditions, r, nil) })
	for _, rule := range rules {
		if hasTurn == policy.No {
			break
		}
		applies := rule.selects(r).And(hasTurn)
		if applies == policy.No {
			continue
		}
		if applies = applies.And(isCalled()); applies == policy.No {
			continue
		}
		found := p.judge(rule, r, applies)
		result.Violations = append(result.Violations, found.Violations...)
		if found.NotRun != nil {
			result.NotRun = cmp.Or(result.NotRun, rule.explain(found.NotRun))
			result.MaySet = append(result.MaySet, rule.maySet...)
		}
		if p.stopsAtFirst {
			hasTurn = hasTurn.And(found.isApplied.Not())
		}
	}
	if result.MaySet.AreIn(p.exceptions.text) {
		result.MaySet = policy.AnyKey // it may bring the object under an exception to any policy
	}
	return result
}

// covers keeps a Policy to its namespace.
func (p *installed) covers(r *policy.Request) policy.Answer {
	if p.isNamespaced {
		return r.InOwnNamespace(p.namespace)
	}
	return policy.Yes
}

// judge runs a rule that may apply. Whether it does matters only if it objects.
func (p *installed) judge(rule *rule, r *policy.Request, applies policy.Answer) outcome {
	isExcepted, excluded := p.excepts(p.exceptions.heeded, rule, r)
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
	isEnforced := rule.actions.enforce(r)
	wouldBeExcepted, wouldBeExcluded := p.excepts(p.exceptions.ignored, rule, r)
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
