package flux

import (
	"regexp"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// gate is a feature gate, with the expression that finds its value in an argument.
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

// controllers lists what the cluster is known to deploy before its releases are built.
func (r *helmReleaseBuilder) controllers() []installation {
	return helmController.deployedIn(r.cluster, r.Unit.Cluster)
}

// hasGate reports whether a feature gate is turned on.
// Without a known controller, its flag may stand anywhere, such as in the values of a chart that installs Flux.
func (r *helmReleaseBuilder) hasGate(g gate) bool {
	controllers := r.controllers()
	if controllers == nil {
		return r.cluster.Mentions(g.name + "=true")
	}
	return slices.ContainsFunc(controllers, func(i installation) bool { return i.setting(g.setting(), false) })
}

// fluxPredates reports whether the cluster deploys a release before Flux 2.MINOR. It is false if that is not known.
func (r *helmReleaseBuilder) fluxPredates(minor uint64) bool {
	return slices.ContainsFunc(r.controllers(), func(i installation) bool { return i.predates(minor) })
}
