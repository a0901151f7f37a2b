// Package celpolicy runs one sort of Kyverno's policies.
package celpolicy

import (
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// Load gives a cluster's policies.
func Load(*check.View) []policy.Policy { return nil }
