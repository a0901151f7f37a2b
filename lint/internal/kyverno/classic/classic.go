// Package classic runs one sort of Kyverno's policies.
package classic

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// Load gives a cluster's policies.
func Load(*check.View) []policy.Policy { return nil }

// MatchesKind reports whether a selector names a kind.
func MatchesKind(string, schema.GroupVersionKind) bool { return false }
