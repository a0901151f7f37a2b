// Package kyverno runs Kyverno's policies.
package kyverno

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/celpolicy"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/classic"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/settings"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// Engine is Kyverno's webhook.
var Engine = policy.Engine{Load: load, Remedy: finding.RunKyverno}

func load(cluster *check.View) []policy.Policy {
	// The server calls webhooks in the order of their names, which puts MutatingPolicies before classic mutations.
	policies := slices.Concat(celpolicy.Load(cluster), classic.Load(cluster))
	if len(policies) == 0 {
		return nil
	}
	shared := newFilter(settings.Of(cluster).Config)
	for i, p := range policies {
		own := shared.forPolicy(p.Source)
		policies[i].Mutate = own.guard(p.Mutate)
		policies[i].Validate = own.guard(p.Validate)
	}
	return policies
}
