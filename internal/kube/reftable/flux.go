package reftable

import (
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const (
	fluxKustomize    = "kustomize.toolkit.fluxcd.io"
	fluxHelm         = "helm.toolkit.fluxcd.io"
	fluxSource       = "source.toolkit.fluxcd.io"
	fluxImage        = "image.toolkit.fluxcd.io"
	fluxNotification = "notification.toolkit.fluxcd.io"
)

// fluxRows leaves a deployer's source and dependencies Unchecked, since the rules for deployers check them.
func fluxRows() []row {
	secret := object{kind: Secret, need: Weak}.read
	// What Flux needs before it can apply anything is often created by hand.
	firstSecret := object{kind: Secret, need: External}.read
	return []row{
		at("spec", fluxTargets),
		at("spec", healthChecks),
		at("spec/sourceRef", fluxObject),
		at("spec/chartRef", fluxObject),
		at("spec/chart/spec/sourceRef", fluxObject),
		at("spec/sources/*", fluxObject),
		at("spec/eventSources/*", watchedObject),
		at("spec/resources/*", watchedObject),
		at("spec/include/*/repository", object{kind: kind(fluxSource, "GitRepository"), need: Deployed}.read),
		at("spec/imageRepositoryRef", object{kind: kind(fluxImage, "ImageRepository"), need: Deployed}.read),
		at("spec/providerRef", object{kind: kind(fluxNotification, "Provider"), need: Deployed}.read),
		at("spec/accessFrom/namespaceSelectors/*", namespaceSelector),
		at("spec/secretRef", secret),
		at("spec/certSecretRef", secret),
		at("spec/proxySecretRef", secret),
		at("spec/verify/secretRef", secret),
		at("spec/git/commit/signingKey/secretRef", secret),
		at("spec/decryption/secretRef", firstSecret),
		at("spec/valuesFrom/*", object{need: External}.read),
		at("spec/postBuild/substituteFrom/*", object{need: External}.read),
		at("spec/kubeConfig/secretRef", firstSecret),
		at("spec/kubeConfig/configMapRef", object{kind: ConfigMap, need: External}.read),
	}
}

// fluxObject reads one of Flux's references, which give a kind without its group.
func fluxObject(n *yaml.Node, found func(Ref)) {
	group := fluxSource
	switch yamlnode.TextAt(n, "kind") {
	case "Kustomization":
		group = fluxKustomize
	case "HelmRelease":
		group = fluxHelm
	case "ImageRepository", "ImagePolicy", "ImageUpdateAutomation":
		group = fluxImage
	case "Deployment", "DaemonSet", "StatefulSet":
		group = "apps"
	}
	object{kind: schema.GroupKind{Group: group}}.read(n, found)
}

// watchedObject reads what an Alert or a Receiver is about. Flux itself creates charts and artifacts,
// so they need not be in the input.
func watchedObject(n *yaml.Node, found func(Ref)) {
	fluxObject(n, func(ref Ref) {
		if ref.Kind.Kind != "HelmChart" && ref.Kind.Kind != "ExternalArtifact" {
			ref.Need = Deployed
		}
		found(ref)
	})
}

// fluxTargets reads the namespaces that Flux installs into, and its account, unless they are in another cluster.
func fluxTargets(spec *yaml.Node, found func(Ref)) {
	if yamlnode.Get(spec, "kubeConfig") == nil {
		readRows(spec, ofFluxTargets, found)
	}
}

var ofFluxTargets = []row{
	at("targetNamespace", namespaceName),
	at("storageNamespace", namespaceName),
	at("serviceAccountName", name(ServiceAccount, Weak)),
}

// healthChecks reads what a Kustomization waits for. Flux ignores the list if wait is set.
func healthChecks(spec *yaml.Node, found func(Ref)) {
	isUsed := yamlnode.Get(spec, "kubeConfig") == nil && !yamlnode.IsTrue(yamlnode.Get(spec, "wait"))
	for _, check := range yamlnode.Items(yamlnode.Get(spec, "healthChecks")) {
		fluxObject(check, func(ref Ref) {
			ref.InAnyNamespace = true
			switch {
			case !isUsed:
			case ref.Kind.Kind == "CustomResourceDefinition": // many operators install their own
				ref.Need = External
			default:
				ref.Need = Deployed
			}
			found(ref)
		})
	}
}
