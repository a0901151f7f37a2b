// Package argocd builds what Argo CD would apply for Applications and ApplicationSets.
//
// An Application is one unit, with the objects of all its sources. An ApplicationSet is a unit
// of the Applications that it generates, which are then followed like any others.
package argocd

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
)

// Follower follows Applications and ApplicationSets.
var Follower = gitops.Follower{
	Kinds: []schema.GroupKind{deployer.Application, deployer.ApplicationSet},
	Follow: func(cluster *gitops.Cluster, o gitops.Object) gitops.Lead {
		if o.GroupKind() == deployer.ApplicationSet {
			return followSet(cluster, o)
		}
		return followApplication(cluster, o)
	},
}
