package deployer

import (
	"cmp"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Need is an object that must be in a deployer's cluster. An empty namespace is the deployer's own.
type Need struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

// NeedsOf lists the source, the dependencies and the holders of variables that a Flux Kustomization or a HelmRelease names.
func NeedsOf(kind schema.GroupKind, spec *yaml.Node) (needs []Need) {
	add := func(kind schema.GroupKind, reference *yaml.Node) {
		need := Need{Kind: kind, Namespace: yamlnode.TextAt(reference, "namespace"), Name: yamlnode.TextAt(reference, "name")}
		if need.Name != "" && !IsBootstrap(kind.Kind, need.Namespace, need.Name) {
			needs = append(needs, need)
		}
	}
	source := FluxSourceOf(spec)
	add(schema.GroupKind{Group: FluxSources, Kind: yamlnode.TextAt(source, "kind")}, source)
	for _, dependency := range yamlnode.Items(yamlnode.Get(spec, "dependsOn")) {
		add(kind, dependency)
	}
	for _, holder := range yamlnode.Items(yamlnode.Get(spec, "postBuild", "substituteFrom")) {
		add(schema.GroupKind{Kind: yamlnode.TextAt(holder, "kind")}, holder)
	}
	return needs
}

// FluxSourceOf is the reference to the source in the spec of a Flux Kustomization or a HelmRelease. It may be nil.
func FluxSourceOf(spec *yaml.Node) *yaml.Node {
	return cmp.Or(yamlnode.Get(spec, "sourceRef"), yamlnode.Get(spec, "chartRef"), yamlnode.Get(spec, "chart", "spec", "sourceRef"))
}
