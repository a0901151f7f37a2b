package deployer

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// SubstituteKey is the label or annotation with which an object opts out of Flux's variables.
const SubstituteKey = "kustomize.toolkit.fluxcd.io/substitute"

// DisablesSubstitution reports whether an object's metadata opts out.
func DisablesSubstitution(metadata *yaml.Node) bool {
	disables := func(field string) bool { return yamlnode.TextAt(metadata, field, SubstituteKey) == "disabled" }
	return disables("labels") || disables("annotations")
}
