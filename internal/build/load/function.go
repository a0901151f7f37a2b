package load

import (
	"context"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// NewFunction prepares a Slipway configuration that a kustomization lists, or returns the reasons why it cannot run.
// A finding about a setting has no location, only the setting's path as its field.
type NewFunction func(*Input, unit.FunctionConfig) (_ Function, faults []finding.Finding)

// Function is Slipway as kustomize would run it, without the linting.
type Function interface {
	// IsValidator reports whether the function returns no objects.
	IsValidator() bool
	// Transform renders a stream of objects. It fails if the settings do not suit them.
	Transform(ctx context.Context, objects *yamltext.Source) (output []byte, _ []finding.Finding, _ error)
}
