// Package deployer names the kinds that tell Flux, Flux Operator and Argo CD what to deploy,
// and reads the fields of them that several packages need.
package deployer

import "k8s.io/apimachinery/pkg/runtime/schema"

// FluxSources is the group of GitRepository, OCIRepository, HelmRepository, HelmChart, Bucket and ExternalArtifact.
const FluxSources = "source.toolkit.fluxcd.io"

// BootstrapSource is the name of the GitRepository that Flux makes for the repository that it is installed from.
const BootstrapSource = "flux-system"

// IsBootstrap reports whether a reference names the source or the Kustomization that Flux creates
// when it is installed, so that no file has to define it. An empty namespace means an unknown one.
func IsBootstrap(kind, namespace, name string) bool {
	isMade := IsSyncSource(kind) || kind == FluxKustomization.Kind
	return isMade && name == BootstrapSource && (namespace == "" || namespace == BootstrapSource)
}

// IsSyncSource reports whether Flux can be bootstrapped from a source of this kind.
func IsSyncSource(kind string) bool {
	return kind == "GitRepository" || kind == "OCIRepository" || kind == "Bucket"
}

// The kinds.
var (
	FluxKustomization = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	HelmRelease       = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	ArtifactGenerator = schema.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}
	Application       = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	ApplicationSet    = schema.GroupKind{Group: "argoproj.io", Kind: "ApplicationSet"}
	AppProject        = schema.GroupKind{Group: "argoproj.io", Kind: "AppProject"}
	FluxInstance      = schema.GroupKind{Group: FluxOperator, Kind: "FluxInstance"}
	ResourceSet       = schema.GroupKind{Group: FluxOperator, Kind: "ResourceSet"}
	InputProvider     = schema.GroupKind{Group: FluxOperator, Kind: "ResourceSetInputProvider"}
)
