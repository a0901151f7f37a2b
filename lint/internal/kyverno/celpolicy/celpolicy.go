// Package celpolicy runs the policies of the group policies.kyverno.io, as Kyverno's webhook does.
package celpolicy

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"

	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/settings"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
)

const group = "policies.kyverno.io"

// The kinds of policy. Each has a namespaced form, which starts with a prefix.
const (
	validatingKind   = "ValidatingPolicy"
	mutatingKind     = "MutatingPolicy"
	imageKind        = "ImageValidatingPolicy"
	namespacedPrefix = "Namespaced"
)

var errImages = errors.New("it verifies images, which needs a registry")

// installed is a policy in one cluster.
type installed struct {
	*definition
	source     *index.Entry
	exceptions []*exception
}

// Load returns a cluster's policies, sorted by name. Kyverno itself runs them in no fixed order.
func Load(cluster *check.View) (policies []policy.Policy) {
	var sources []*index.Entry
	var exceptions []*exception
	for _, e := range cluster.OfProject("kyverno.io") {
		if e.Group != group {
			continue
		}
		switch strings.TrimPrefix(e.Kind, namespacedPrefix) {
		case validatingKind, mutatingKind, imageKind:
			sources = append(sources, e)
		case "PolicyException":
			if settings.Of(cluster).AllowsExceptionsIn(e.StoredNamespace()) {
				exceptions = append(exceptions, exceptionOf(cluster, e))
			}
		}
	}
	slices.SortStableFunc(sources, func(a, b *index.Entry) int { return cmp.Compare(a.Name, b.Name) })

	// again has the second call of each mutation. These come after all the first calls.
	var again []policy.Policy
	for _, e := range sources {
		p := &installed{definition: definitionOf(cluster, e), source: e, exceptions: exceptionsTo(e, exceptions)}
		switch {
		case !p.isForAdmission():
		case p.kind == mutatingKind:
			policies = append(policies, policy.Policy{Source: e, Mutate: p.mutate})
			again = append(again, policy.Policy{Source: e, Mutate: p.mutateAgain})
		default:
			policies = append(policies, policy.Policy{Source: e, Validate: p.validate})
		}
	}
	// The last mutation needs no second call, since nothing has changed the object after it.
	return append(policies, again[:max(0, len(again)-1)]...)
}

// action is what a policy does with a request: it validates or mutates.
type action func(*rule, *expr.Run) policy.Result

// answer calls act on a request, if the policy applies to the request and no exception does.
func (p *installed) answer(r *policy.Request, act action) policy.Result {
	rule, uncertain := p.ruleFor(r)
	switch {
	case rule == nil:
		return policy.Result{NotRun: uncertain}
	case p.fault != nil:
		return policy.Result{NotRun: p.fault}
	}
	evaluate := func(others *lookups) policy.Result {
		excepted := p.applyExceptions(others)
		if excepted.isWhole {
			return policy.Result{}
		}
		return p.run(rule, excepted, others, act).Unless(excepted.uncertain)
	}
	return withLookups(lookups{request: r, namespace: p.source.StoredNamespace()}, evaluate).Unless(uncertain)
}

// run calls act on a request, if the request meets the match conditions.
func (p *installed) run(rule *rule, excepted exemption, others *lookups, act action) (result policy.Result) {
	run := others.start(rule.program, map[string]any{
		"exceptions": map[string][]string{"allowedImages": excepted.images, "allowedValues": excepted.values},
	})
	switch matches, err := run.Matches(); {
	case !matches && err == nil:
	case !matches && !expr.IsNotRun(err):
		result = p.fail(err)
	case excepted.failure != nil:
		return p.fail(excepted.failure).Unless(err)
	default:
		result = act(rule, run).Unless(err)
	}
	for i, violation := range result.Violations {
		if rule.isGenerated && violation.Message == expr.NotEvaluated {
			result.Violations[i].Computed += ", in the rule that Kyverno generates for pod controllers"
		}
	}
	return result
}

// fail applies the failurePolicy to an error.
func (p *installed) fail(err error) policy.Result {
	if p.FailurePolicy == registration.Ignore && !expr.IsNotRun(err) {
		return policy.Result{}
	}
	return expr.ResultOf(err)
}

func (p *installed) validate(r *policy.Request) policy.Result {
	result := p.answer(r, func(_ *rule, run *expr.Run) policy.Result {
		if p.kind == imageKind {
			return policy.Result{NotRun: errImages}
		}
		return run.Validations()
	})
	for i := range result.Violations {
		violation := &result.Violations[i]
		violation.Enforced = len(p.ValidationActions) == 0 || slices.Contains(p.ValidationActions, registration.Deny)
		if violation.Message == expr.NotEvaluated && p.FailurePolicy == registration.Ignore {
			violation.Caveat = "its failurePolicy is Ignore, which only some setups of Kyverno apply to a validation"
		}
	}
	return result
}
