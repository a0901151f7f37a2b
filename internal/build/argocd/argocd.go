// Package argocd builds what Argo CD would apply for Applications and ApplicationSets.
//
// An Application is one unit, with the objects of all its sources. An ApplicationSet is a unit
// of the Applications that it generates, which are then followed like any others.
package argocd

import (
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
)

// Controllers follow Applications and ApplicationSets.
var Controllers = []gitops.Controller{
	{Kind: deployer.Application, Follow: followApplication},
	{Kind: deployer.ApplicationSet, Follow: followSet},
}
