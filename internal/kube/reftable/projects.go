package reftable

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ofProject returns the rows for each API group. Within a group, a path means the same in every kind that has it.
var ofProject = sync.OnceValue(func() map[string][]row {
	flux := fluxRows()
	clusterAPI := clusterAPIRows()
	knative := knativeRows()
	openShift := openShiftRows()
	gateways := gatewayRows()
	crossplane := crossplaneRows()
	return map[string][]row{
		networking: nginxRows(),

		gatewayAPI: gateways, "gateway.networking.x-k8s.io": gateways,

		fluxKustomize: append(slices.Clip(flux), at("spec/dependsOn/*", to(fluxKustomize, "Kustomization"))),
		fluxHelm:      append(slices.Clip(flux), at("spec/dependsOn/*", to(fluxHelm, "HelmRelease"))),
		fluxImage:     append(slices.Clip(flux), at("spec/sourceRef", withNeed(Deployed, fluxObject))),
		fluxSource:    flux, fluxNotification: flux, "source.extensions.fluxcd.io": flux,

		"fluxcd.controlplane.io": {at("spec/secretRef", object{kind: Secret, need: Weak}.read)},

		argo: argoRows(),

		certManager: issuerRows(),
		"trust.cert-manager.io": {
			at("spec/target/namespaceSelector", namespaceSelector),
			at("spec/sources", keySelectors(External)),
		},

		monitoring:                     monitoringRows(),
		"operator.victoriametrics.com": {at("spec", keySelectors(Deployed))},
		"opentelemetry.io":             {at("spec/env", keySelectors(Deployed))},
		grafana: {
			at("spec", keySelectors(Deployed)),
			at("spec/folderRef", name(kind(grafana, "GrafanaFolder"), Deployed)),
		},

		externalSecrets: externalSecretsRows(),
		generators:      {at("spec", credentials)},

		keda: {
			at("spec/triggers/*/authenticationRef",
				object{kind: kind(keda, "TriggerAuthentication"), need: Deployed}.read),
			at("spec", keySelectors(Deployed)),
		},
		kueue: {
			at("spec/clusterQueue", name(kind(kueue, "ClusterQueue"), Weak)),
			at("spec/resourceGroups/*/flavors/*", object{kind: kind(kueue, "ResourceFlavor"), need: Weak}.read),
		},
		"karpenter.sh": {at("spec/template/spec/nodeClassRef", object{need: Deployed}.read)},
		velero: {
			at("spec/credential", keySelectors(External)),
			at("spec/storageLocation", name(kind(velero, "BackupStorageLocation"), Weak)),
			at("spec/template/storageLocation", name(kind(velero, "BackupStorageLocation"), Weak)),
		},

		compositions: crossplane, packages: crossplane, "ops.crossplane.io": crossplane,

		istioNetworking:       istioRows(),
		"security.istio.io":   istioSecurityRows(),
		"extensions.istio.io": policyTargets,
		"telemetry.istio.io":  policyTargets,

		traefik:     traefikRows(),
		"cilium.io": {at("spec", ciliumRule()), at("specs/*", ciliumRule())},

		"gateway.envoyproxy.io": append(slices.Clip(policyTargets), at("spec", envoyReferences())),
		metalLB: {
			at("spec/passwordSecret", object{kind: Secret, need: External}.read),
			at("spec/ipAddressPools/*", name(kind(metalLB, "IPAddressPool"), Deployed)),
			at("spec/peers/*", name(kind(metalLB, "BGPPeer"), Deployed)),
			at("spec/bfdProfile", name(kind(metalLB, "BFDProfile"), Deployed)),
			at("spec/serviceAllocation/namespaces/*", namespaceName),
			at("spec/serviceAllocation/namespaceSelectors/*", namespaceSelector),
		},

		"cluster.x-k8s.io": clusterAPI, "controlplane.cluster.x-k8s.io": clusterAPI,
		"bootstrap.cluster.x-k8s.io": clusterAPI, "infrastructure.cluster.x-k8s.io": clusterAPI,
		"runtime.cluster.x-k8s.io": clusterAPI,

		olm: {
			at("spec/targetNamespaces/*", namespaceName),
			at("spec", object{
				kind: kind(olm, "CatalogSource"), need: External, nameKey: "source", namespaceKey: "sourceNamespace",
			}.read),
		},
		"apps.openshift.io": openShift, "build.openshift.io": openShift, "image.openshift.io": openShift,
		"route.openshift.io": {
			at("spec/to", object{kind: Service, need: Deployed}.read),
			at("spec/alternateBackends/*", object{kind: Service, need: Deployed}.read),
		},
		"security.openshift.io": {at("users/*", userName), at("groups/*", groupName)},
		"console.openshift.io": {
			at("spec/backend/service", object{kind: Service}.read),
			at("spec/proxy/*/endpoint/service", object{kind: Service}.read),
		},

		"kyverno.io": {at("spec", anywhere(map[string]reader{
			"namespaces": namespaceName, "namespaceSelector": namespaceSelector, "subjects": subject,
			"configMap": object{kind: ConfigMap}.read, "secret": object{kind: Secret}.read,
			"clone": anyObject, "paramRef": anyObject,
		}))},
		"policies.kyverno.io": {at("spec", anywhere(map[string]reader{"namespaceSelector": namespaceSelector}))},
		tekton: {
			at("spec/authorities/*/key/secretRef", object{kind: Secret}.read),
			at("spec/pipelineRef", tektonObject("Pipeline")),
			at("spec/taskRef", tektonObject("Task")),
			at("spec/tasks/*/taskRef", tektonObject("Task")),
			at("spec/finally/*/taskRef", tektonObject("Task")),
		},
		"triggers.tekton.dev": {
			at("spec/namespaceSelector/matchNames/*", namespaceName),
			at("spec/clientConfig/service", object{kind: Service}.read),
		},
		"eventing.knative.dev": knative, "messaging.knative.dev": knative, "sources.knative.dev": knative,
		"flows.knative.dev": knative, "serving.knative.dev": knative,

		postgres: postgresRows(),
		"bitnami.com": {
			at("spec/template/metadata", object{kind: kind("bitnami.com", "SealedSecret"), nameOptional: true}.read),
		},
		snapshots: {
			at("spec/volumeSnapshotRef", to(snapshots, "VolumeSnapshot")),
			at("spec/source/persistentVolumeClaimName", name(Claim, Deployed)),
			at("spec/source/volumeSnapshotContentName", name(kind(snapshots, "VolumeSnapshotContent"), Weak)),
			at("spec/volumeSnapshotClassName", name(kind(snapshots, "VolumeSnapshotClass"), External)),
		},
		"group" + snapshots: {at("spec/volumeGroupSnapshotRef", to("group"+snapshots, "VolumeGroupSnapshot"))},
	}
})

const (
	grafana   = "grafana.integreatly.org"
	keda      = "keda.sh"
	kueue     = "kueue.x-k8s.io"
	metalLB   = "metallb.io"
	olm       = "operators.coreos.com"
	snapshots = "snapshot.storage.k8s.io"
	tekton    = "tekton.dev"
	velero    = "velero.io"
)

func ciliumRule() reader {
	service := object{kind: Service}.read
	named := object{kind: Service, nameKey: "serviceName"}.read
	return anywhere(map[string]reader{
		"endpointSelector": ciliumSelector, "fromEndpoints": ciliumSelector, "toEndpoints": ciliumSelector,
		"podSelector": ciliumSelector, "namespaceSelector": namespaceSelector,
		"k8sService": named, "k8sServiceSelector": object{kind: Service, nameOptional: true}.read,
		"serviceMatcher": named, "services": service, "backendServices": service,
		"secret": object{kind: Secret}.read, "matchName": serviceHost,
	})
}

func clusterAPIRows() []row {
	withKind := object{need: Weak}.read
	class := schema.GroupKind{Group: "cluster.x-k8s.io", Kind: "ClusterClass"}
	return []row{
		at("spec", anywhere(map[string]reader{
			"infrastructureRef": withKind, "controlPlaneRef": withKind, "configRef": withKind, "ref": withKind,
			"remediationTemplate": withKind, "identityRef": anyObject, "clientSecret": object{kind: Secret}.read,
		})),
		at("spec/topology", object{kind: class, need: Weak, nameKey: "class", namespaceKey: "classNamespace"}.read),
		at("spec/topology/classRef", object{kind: class, need: Weak}.read),
		at("spec/allowedNamespaces/list/*", namespaceName),
		at("spec/clientConfig/service", object{kind: Service}.read),
		at("spec/namespaceSelector", namespaceSelector),
		at("spec/pods/*/namespaceSelector", namespaceSelector),
	}
}

func knativeRows() []row {
	return []row{
		at("spec", anywhere(map[string]reader{"ref": object{}.read})),
		at("spec/config", object{}.read),
		at("spec/subject", object{nameOptional: true}.read),
		at("spec/namespaceSelector", namespaceSelector),
	}
}

func openShiftRows() []row {
	return []row{at("spec", anywhere(map[string]reader{"from": imageStream, "to": imageStream}))}
}
