package deployer

import (
	"cmp"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Need is an object that must exist in a deployer's cluster. An empty namespace means the deployer's own.
type Need struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

// NeedsOf lists the objects that a Flux Kustomization or a HelmRelease refers to: its source,
// its dependencies, and the ConfigMaps and Secrets with its variables.
func NeedsOf(kind schema.GroupKind, spec *yaml.Node) (needs []Need) {
	add := func(kind schema.GroupKind, reference *yaml.Node) {
		need := Need{
			Kind:      kind,
			Namespace: yamlnode.TextAt(reference, "namespace"),
			Name:      yamlnode.TextAt(reference, "name"),
		}
		if need.Name != "" && !IsBootstrap(kind.Kind, need.Namespace, need.Name) {
			needs = append(needs, need)
		}
	}
	source := FluxSourceOf(spec)
	add(schema.GroupKind{Group: FluxSources, Kind: yamlnode.TextAt(source, "kind")}, source)
	for _, dependency := range yamlnode.Items(yamlnode.Get(spec, "dependsOn")) {
		add(kind, dependency)
	}
	for _, reference := range yamlnode.Items(yamlnode.Get(spec, "postBuild", "substituteFrom")) {
		add(schema.GroupKind{Kind: yamlnode.TextAt(reference, "kind")}, reference)
	}
	return needs
}

// FluxSourceOf returns the source reference in the spec of a Flux Kustomization or a HelmRelease, or nil.
func FluxSourceOf(spec *yaml.Node) *yaml.Node {
	return cmp.Or(
		yamlnode.Get(spec, "sourceRef"),
		yamlnode.Get(spec, "chartRef"),
		yamlnode.Get(spec, "chart", "spec", "sourceRef"),
	)
}
