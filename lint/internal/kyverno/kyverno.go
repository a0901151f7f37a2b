// Package kyverno runs Kyverno's policies.
package kyverno

import (
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// Engine is Kyverno's webhook.
var Engine = policy.Engine{Load: load, Remedy: finding.RunKyverno}

func load(*check.View) []policy.Policy { return nil }
