package deployer

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// FluxOperator is the group of Flux Operator's kinds, and the prefix of its annotations.
const FluxOperator = "fluxcd.controlplane.io"

// The annotations with which a ResourceSet's ConfigMap or Secret takes data from another.
const (
	CopyFromKey       = FluxOperator + "/copyFrom"
	fromKubeConfigKey = FluxOperator + "/convertKubeConfigFrom"
)

// GetsDataLater reports whether Flux Operator will copy data into a ConfigMap or a Secret when it applies it.
func GetsDataLater(object *yaml.Node) bool {
	annotations := yamlnode.Get(object, "metadata", "annotations")
	lacksCopy := yamlnode.Get(annotations, CopyFromKey) != nil && yamlnode.Get(object, "data") == nil
	return lacksCopy || yamlnode.Get(annotations, fromKubeConfigKey) != nil
}
