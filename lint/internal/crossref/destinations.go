package crossref

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// mayGoAlong reports whether the same Argo CD deploys an object to what may be the referrer's cluster.
// Two destinations are judged apart, but they may be the same cluster if one of them is unknown.
func (x *examination) mayGoAlong(kind, name, namespace string) bool {
	own := x.entry.Unit()
	if own.Deployer == nil || own.Deployer.GroupKind() != deployer.Application {
		return false
	}
	return slices.ContainsFunc(x.everything().Find(kind, name, namespace), func(target *index.Entry) bool {
		other := target.Unit()
		return other != nil && other.Deployer != nil && other.Root() == own.Root() && (goesAnywhere(own) || goesAnywhere(other))
	})
}

func goesAnywhere(u *unit.Unit) bool {
	return deployer.ArgoDestinationOf(u.Deployer.Get("spec")).IsUnknown()
}
