// Package gatekeeper runs Gatekeeper's constraints.
package gatekeeper

import (
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// Engine is Gatekeeper's webhook.
var Engine = policy.Engine{Load: load, Remedy: finding.RunGator}

func load(*check.View) []policy.Policy { return nil }
