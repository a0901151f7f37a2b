package flux

import (
	"regexp"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// gate is a feature gate, with the regular expression that finds its value in an argument.
type gate struct {
	name    string
	setting func() *regexp.Regexp
}

func newGate(name string) gate { return gate{name, lazy.Regexp(`\b` + name + `=([^,]+)`)} }

// The gates of helm-controller that change what it applies.
var (
	helm3Defaults    = newGate("UseHelm3Defaults")
	noDigestTracking = newGate("DisableChartDigestTracking")
)

// controllers lists the installations of helm-controller that the cluster deploys before its releases are built.
func (r *releaseBuilder) controllers() []installation {
	return helmController.deployedIn(r.cluster, r.Unit.Cluster)
}

// hasGate reports whether a feature gate is turned on. If no controller is known, it searches all of the input,
// since the flag may be anywhere, such as in the values of a chart that installs Flux.
func (r *releaseBuilder) hasGate(g gate) bool {
	controllers := r.controllers()
	if controllers == nil {
		return r.cluster.Mentions(g.name + "=true")
	}
	return slices.ContainsFunc(controllers, func(i installation) bool { return i.setting(g.setting(), false) })
}

// fluxPredates reports whether the cluster deploys a Flux older than 2.MINOR. It is false if that is not known.
func (r *releaseBuilder) fluxPredates(minor uint64) bool {
	return slices.ContainsFunc(r.controllers(), func(i installation) bool { return i.predates(minor) })
}
