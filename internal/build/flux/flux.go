// Package flux builds what Flux's kustomize and helm controllers would apply.
package flux

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Controllers follow Kustomizations and HelmReleases.
var Controllers = []gitops.Controller{
	{
		Kind:     deployer.FluxKustomization,
		Follow:   followKustomization,
		Conclude: concludeKustomization,
		Review:   checkImageMarkers,
	},
	{Kind: deployer.HelmRelease, Follow: followRelease, Conclude: concludeRelease},
}

// destinationOf names the remote cluster that a deployer applies to, by its kubeConfig. It is "" for its own cluster.
func destinationOf(o gitops.Object) string {
	config := o.Spec("kubeConfig")
	return cmp.Or(yamlnode.TextAt(config, "secretRef", "name"), yamlnode.TextAt(config, "configMapRef", "name"))
}

// pick returns a new mapping with those of a mapping's entries that have one of the keys and are not empty.
func pick(from *yaml.Node, keys ...string) *yaml.Node {
	picked := yamlnode.NewMapping()
	for _, key := range keys {
		setUnlessEmpty(picked, key, yamlnode.Get(from, key))
	}
	return picked
}

func setUnlessEmpty(mapping *yaml.Node, key string, value *yaml.Node) {
	if !yamlnode.IsEmpty(value) {
		yamlnode.Set(mapping, key, value)
	}
}
