// Package fluxoperator builds what Flux Operator would apply for ResourceSets and for the sync of a FluxInstance.
//
// The objects that either of them generates are a unit, and are then followed like any others.
// Flux Operator is under the AGPL, so this package is written from its published specification alone.
package fluxoperator

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Controllers follow FluxInstances and ResourceSets.
var Controllers = []gitops.Controller{
	{Kind: deployer.FluxInstance, Follow: followInstance},
	{Kind: deployer.ResourceSet, Follow: followSet},
}

var terms = fill.Terms{Controller: "Flux Operator", Objects: "objects", Parameters: "inputs"}

// withCommonMetadata merges the commonMetadata of a set or an instance into one of its objects.
func withCommonMetadata(owner fill.NodeBuilder, object *yaml.Node) *yaml.Node {
	for _, field := range []string{"labels", "annotations"} {
		if common := owner.Spec("commonMetadata", field); !yamlnode.IsEmpty(common) {
			object = owner.Merge(object, yamlnode.MappingOf("metadata", yamlnode.MappingOf(field, common)))
		}
	}
	return object
}
