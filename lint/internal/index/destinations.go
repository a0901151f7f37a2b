package index

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
)

// mayGoAlong reports whether the same Argo CD deploys an object to what may be the referrer's cluster.
// Two destinations are judged apart, but they may be the same cluster if one of them is unknown.
func (c *Complete) mayGoAlong(referrer *Entry, wanted Ref) bool {
	own := referrer.Unit()
	if own.Deployer == nil || own.Deployer.GroupKind() != deployer.Application {
		return false
	}
	namesakes := c.everything().Find(wanted.Kind, wanted.Name, wanted.Namespace)
	return slices.ContainsFunc(namesakes, func(target *Entry) bool {
		other := target.Unit()
		return other != nil && other.Deployer != nil && other.Root() == own.Root() &&
			(goesAnywhere(own) || goesAnywhere(other))
	})
}

func goesAnywhere(u *unit.Unit) bool {
	return deployer.ArgoDestinationOf(u.Deployer.Get("spec")).IsUnknown()
}
