package index

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
)

// mayBeInSameDestination reports whether the referrer's Argo CD may deploy the wanted object to the same cluster.
func (c *Complete) mayBeInSameDestination(referrer *Entry, wanted Ref) bool {
	own := referrer.Unit()
	if !isApplication(own) {
		return false
	}
	namesakes := c.allObjects().Find(wanted.Kind, wanted.Name, wanted.Namespace)
	return slices.ContainsFunc(namesakes, func(target *Entry) bool { return MayShareCluster(own, target.Unit()) })
}

// MayShareCluster reports whether another unit may be deployed to the same cluster as an Application.
// Different destinations are judged separately, but two may be the same cluster if one of them is unknown.
func MayShareCluster(application, other *unit.Unit) bool {
	if !isApplication(application) || other == nil || other.Deployer == nil {
		return false
	}
	return other.Root() == application.Root() && (HasUnknownDestination(application) || HasUnknownDestination(other))
}

// HasUnknownDestination reports whether a unit is an Application whose destination is not known.
func HasUnknownDestination(u *unit.Unit) bool {
	return isApplication(u) && deployer.ArgoDestinationOf(u.Deployer.Get("spec")).IsUnknown()
}

func isApplication(u *unit.Unit) bool {
	return u.Deployer != nil && u.Deployer.GroupKind() == deployer.Application
}
