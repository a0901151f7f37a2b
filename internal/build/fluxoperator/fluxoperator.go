// Package fluxoperator builds what Flux Operator would apply for ResourceSets and for the sync of a FluxInstance.
//
// Each is a unit of the objects that it generates, which are then followed like any others.
// Flux Operator is under the AGPL, so this package is written from its published specification alone.
package fluxoperator

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Followers follow FluxInstances and ResourceSets.
var Followers = []gitops.Follower{
	{Kind: deployer.FluxInstance, Follow: followInstance},
	{Kind: deployer.ResourceSet, Follow: followSet},
}

var dialect = fill.Dialect{Controller: "Flux Operator", Objects: "objects", Parameters: "inputs"}

// withCommonMetadata lays the labels and annotations of a set or an instance over those of one of its objects.
func withCommonMetadata(owner fill.Trees, object *yaml.Node) *yaml.Node {
	for _, field := range []string{"labels", "annotations"} {
		if common := owner.Spec("commonMetadata", field); !yamlnode.IsEmpty(common) {
			object = owner.Merge(object, yamlnode.MappingOf("metadata", yamlnode.MappingOf(field, common)))
		}
	}
	return object
}
