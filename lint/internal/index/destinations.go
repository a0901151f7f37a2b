package index

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
)

// mayGoAlong reports whether the same Argo CD deploys an object to what may be the referrer's cluster.
func (c *Complete) mayGoAlong(referrer *Entry, wanted Ref) bool {
	own := referrer.Unit()
	if !isApplication(own) {
		return false
	}
	namesakes := c.everything().Find(wanted.Kind, wanted.Name, wanted.Namespace)
	return slices.ContainsFunc(namesakes, func(target *Entry) bool { return MayMeet(own, target.Unit()) })
}

// MayMeet reports whether another unit may go to the cluster of an Application.
// Two destinations are judged apart, but they may be the same cluster if one of them is unknown.
func MayMeet(application, other *unit.Unit) bool {
	return isApplication(application) && other != nil && other.Deployer != nil && other.Root() == application.Root() &&
		(GoesAnywhere(application) || GoesAnywhere(other))
}

// GoesAnywhere reports whether a unit is an Application whose destination is not known.
func GoesAnywhere(u *unit.Unit) bool {
	return isApplication(u) && deployer.ArgoDestinationOf(u.Deployer.Get("spec")).IsUnknown()
}

func isApplication(u *unit.Unit) bool {
	return u.Deployer != nil && u.Deployer.GroupKind() == deployer.Application
}
