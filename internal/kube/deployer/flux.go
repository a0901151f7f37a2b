package deployer

import (
	"cmp"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// FluxPrefix starts the labels and annotations with which an object tells a Flux Kustomization how to treat it.
const FluxPrefix = "kustomize.toolkit.fluxcd.io/"

// HasFluxSetting reports whether an object has an annotation or a label with the given value.
// Flux reads both, and ignores the case of the value.
func HasFluxSetting(object *yaml.Node, key, value string) bool {
	has := func(field string) bool {
		return strings.EqualFold(yamlnode.TextAt(object, "metadata", field, key), value)
	}
	return has("annotations") || has("labels")
}

// IsIgnoredByFlux reports whether an object tells a Kustomization neither to apply it nor to prune it.
func IsIgnoredByFlux(object *yaml.Node) bool {
	return HasFluxSetting(object, FluxPrefix+"ssa", "ignore") ||
		HasFluxSetting(object, FluxPrefix+"reconcile", "disabled")
}

// SubstituteKey is the label or annotation with which an object opts out of Flux's variables.
const SubstituteKey = FluxPrefix + "substitute"

// DisablesSubstitution reports whether an object's metadata opts out of Flux's variable substitution.
func DisablesSubstitution(metadata *yaml.Node) bool {
	disables := func(field string) bool { return yamlnode.TextAt(metadata, field, SubstituteKey) == "disabled" }
	return disables("labels") || disables("annotations")
}

// ReleaseName returns the name of a HelmRelease's Helm release, before Flux shortens a long name.
func ReleaseName(release *yaml.Node) string {
	name := yamlnode.TextAt(release, "metadata", "name")
	if target := yamlnode.TextAt(release, "spec", "targetNamespace"); target != "" {
		name = target + "-" + name
	}
	return cmp.Or(yamlnode.TextAt(release, "spec", "releaseName"), name)
}

// TargetMatches reports whether a field of a kustomize-style target, such as its kind, matches a value.
// An absent field matches every value, and an invalid regular expression matches none.
func TargetMatches(target *yaml.Node, field, value string) bool {
	matches, _ := regexp.MatchString("^(?:"+cmp.Or(yamlnode.TextAt(target, field), ".*")+")$", value)
	return matches
}
