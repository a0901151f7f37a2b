package deploy

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

func (r *relation) checkFlux() {
	switch r.entry.GroupKind() {
	case deployer.FluxKustomization, deployer.HelmRelease:
		r.checkSource(deployer.FluxSourceOf(r.get("spec")))
		for _, dependency := range yamlnode.Items(r.get("spec", "dependsOn")) {
			r.checkReference(dependency, r.entry.GroupKind())
		}
	case schema.GroupKind{Group: deployer.FluxSources, Kind: "HelmChart"}:
		r.checkSource(r.get("spec", "sourceRef"))
	case deployer.ArtifactGenerator:
		for _, source := range yamlnode.Items(r.get("spec", "sources")) {
			r.checkSource(source)
		}
	}
}

func namespaceOf(owner *index.Entry, reference *yaml.Node) string {
	return cmp.Or(yamlnode.TextAt(reference, "namespace"), owner.KnownNamespace())
}

func (r *relation) checkSource(reference *yaml.Node) {
	kind := schema.GroupKind{Group: deployer.FluxSources, Kind: yamlnode.TextAt(reference, "kind")}
	if kind.Kind != "ExternalArtifact" || !r.generates(yamlnode.TextAt(reference, "name")) {
		r.checkReference(reference, kind)
	}
}

// generates reports whether an ArtifactGenerator makes an artifact of that name, or of names that follow a pattern.
func (r *relation) generates(name string) bool {
	for _, generator := range named(r.Cluster, deployer.ArtifactGenerator, index.Any) {
		for _, artifact := range yamlnode.Items(generator.Object().Get("spec", "artifacts")) {
			if made := yamlnode.TextAt(artifact, "name"); made == name || strings.Contains(made, "{") {
				return true
			}
		}
	}
	return false
}

func (r *relation) checkReference(reference *yaml.Node, kind schema.GroupKind) {
	name := yamlnode.Get(reference, "name")
	namespace := namespaceOf(r.entry, reference)
	if kind.Kind == "" || yamlnode.Text(name) == "" || placeholder.In(name.Value+namespace, placeholder.Variable) {
		return
	}
	exists := find(r.Cluster, kind, namespace, name.Value) != nil
	if !exists && !r.isCreatedByFluxInstall(kind, namespace, name.Value) && !r.mayComeFromSet(kind.Kind, name.Value) {
		r.reportAbsent(name, kind, namespace)
	}
}

// mayComeFromSet reports whether a ResourceSet whose inputs may be unknown mentions both the kind and the name.
func (r *relation) mayComeFromSet(kind, name string) bool {
	by := r.entry.Unit().Deployer
	return slices.ContainsFunc(r.Index.Named(deployer.ResourceSet, index.Any), func(set *index.Entry) bool {
		isOwn := by != nil && by.GroupKind() == deployer.ResourceSet && by.Name() == set.Name
		mentions := func(word string) bool { return yamltext.HasWord(set.Document.Body(), word) }
		return !isOwn && mentions(kind) && mentions(name) && set.Object().Get("spec", "inputsFrom") != nil
	})
}

// isCreatedByFluxInstall reports whether an object is the source or the Kustomization that Flux starts from.
func (r *relation) isCreatedByFluxInstall(kind schema.GroupKind, namespace, name string) bool {
	if deployer.IsBootstrap(kind.Kind, namespace, name) {
		return true
	}
	// A cluster has only one FluxInstance, so one from outside counts only if the cluster has none.
	hasInstance := len(r.Index.Named(deployer.FluxInstance, index.Any)) > 0
	return !hasInstance && r.entry.MayBeSynced(index.Ref{GroupKind: kind, Namespace: namespace, Name: name})
}
