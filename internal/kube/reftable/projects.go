package reftable

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ofProject has rows by API group. Within a group, a path means the same in every kind that has it.
var ofProject = sync.OnceValue(func() map[string][]row {
	flux, clusterAPI, knative, openShift := fluxRows(), clusterAPIRows(), knativeRows(), openShiftRows()
	return map[string][]row{
		networking: nginxRows(),

		fluxKustomize: append(slices.Clip(flux), at("spec/dependsOn/*", to(fluxKustomize, "Kustomization"))),
		fluxHelm:      append(slices.Clip(flux), at("spec/dependsOn/*", to(fluxHelm, "HelmRelease"))),
		fluxSource:    flux, fluxImage: flux, "notification.toolkit.fluxcd.io": flux, "source.extensions.fluxcd.io": flux,

		"argoproj.io": {
			at("spec/destination", localDestination),
			at("spec/destinations/*", localDestination),
			at("spec/template/spec/destination", localDestination),
			at("spec/destinationServiceAccounts/*", localDestination),
			at("spec/sourceNamespaces/*", namespaceName),
		},

		certManager: {
			at("spec/acme/solvers/*/http01/gatewayHTTPRoute/parentRefs/*", object{kind: gateway}.read),
			at("spec/uris/*", principal),
		},
		"trust.cert-manager.io": {at("spec/target/namespaceSelector", namespaceSelector)},

		monitoring: {
			at("spec", namespaceSelectors),
			at("spec/targets/ingress/namespaceSelector/matchNames/*", namespaceName),
			at("spec/prober/url", serviceHost),
			at("spec/staticConfigs/*/targets/*", serviceHost),
			at("spec/kubernetesSDConfigs/*/namespaces/names/*", namespaceName),
			at("spec/alerting/alertmanagers/*/tlsConfig/serverName", serviceHost),
			at("spec/excludedFromEnforcement/*", anyObject),
		},

		"external-secrets.io": {
			at("spec/provider", credentials),
			at("spec/provider/kubernetes/remoteNamespace", namespaceName),
			at("spec/conditions/*/namespaces/*", namespaceName),
			at("spec/conditions/*/namespaceSelector", namespaceSelector),
			at("spec/namespaces/*", namespaceName),
			at("spec/namespaceSelector", namespaceSelector),
			at("spec/namespaceSelectors/*", namespaceSelector),
		},
		"generators.external-secrets.io": {at("spec", credentials)},

		istioNetworking:     istioRows(),
		"security.istio.io": istioSecurityRows(),
		"cilium.io":         {at("spec", ciliumRule()), at("specs/*", ciliumRule())},

		"gateway.envoyproxy.io": {at("spec", envoyReferences())},
		"metallb.io": {
			at("spec/passwordSecret", object{kind: Secret}.read),
			at("spec/serviceAllocation/namespaces/*", namespaceName),
			at("spec/serviceAllocation/namespaceSelectors/*", namespaceSelector),
		},

		"cluster.x-k8s.io": clusterAPI, "controlplane.cluster.x-k8s.io": clusterAPI, "bootstrap.cluster.x-k8s.io": clusterAPI,
		"infrastructure.cluster.x-k8s.io": clusterAPI, "runtime.cluster.x-k8s.io": clusterAPI,

		olm: {
			at("spec/targetNamespaces/*", namespaceName),
			at("spec", object{kind: schema.GroupKind{Group: olm, Kind: "CatalogSource"}, nameKey: "source", namespaceKey: "sourceNamespace"}.read),
		},
		"apps.openshift.io": openShift, "build.openshift.io": openShift, "image.openshift.io": openShift,
		"security.openshift.io": {at("users/*", userName), at("groups/*", groupName)},
		"console.openshift.io": {
			at("spec/backend/service", object{kind: Service}.read),
			at("spec/proxy/*/endpoint/service", object{kind: Service}.read),
		},

		"kyverno.io": {at("spec", anywhere(map[string]reader{
			"namespaces": namespaceName, "namespaceSelector": namespaceSelector, "subjects": subject,
			"configMap": object{kind: ConfigMap}.read, "secret": object{kind: Secret}.read, "clone": anyObject, "paramRef": anyObject,
		}))},
		"policies.kyverno.io": {at("spec", anywhere(map[string]reader{"namespaceSelector": namespaceSelector}))},
		"tekton.dev":          {at("spec/authorities/*/key/secretRef", object{kind: Secret}.read)},
		"triggers.tekton.dev": {
			at("spec/namespaceSelector/matchNames/*", namespaceName),
			at("spec/clientConfig/service", object{kind: Service}.read),
		},
		"eventing.knative.dev": knative, "messaging.knative.dev": knative, "sources.knative.dev": knative,
		"flows.knative.dev": knative, "serving.knative.dev": knative,

		"postgresql.cnpg.io": {at("spec/externalClusters/*/connectionParameters/host", serviceHost)},
		"bitnami.com":        {at("spec/template/metadata", object{kind: schema.GroupKind{Group: "bitnami.com", Kind: "SealedSecret"}, nameOptional: true}.read)},
		snapshots:            {at("spec/volumeSnapshotRef", to(snapshots, "VolumeSnapshot"))},
		"group" + snapshots:  {at("spec/volumeGroupSnapshotRef", to("group"+snapshots, "VolumeGroupSnapshot"))},
	}
})

const (
	nginx           = "nginx.ingress.kubernetes.io/"
	fluxKustomize   = "kustomize.toolkit.fluxcd.io"
	fluxHelm        = "helm.toolkit.fluxcd.io"
	fluxSource      = "source.toolkit.fluxcd.io"
	fluxImage       = "image.toolkit.fluxcd.io"
	istioNetworking = "networking.istio.io"
	olm             = "operators.coreos.com"
	snapshots       = "snapshot.storage.k8s.io"
)

func nginxRows() []row {
	annotation := func(key string, read reader) row { return row{[]string{"metadata", "annotations", nginx + key}, read} }
	secret, configMap := namespacedName(Secret), namespacedName(ConfigMap)
	return []row{
		annotation("auth-secret", secret),
		annotation("auth-tls-secret", secret),
		annotation("proxy-ssl-secret", secret),
		annotation("auth-proxy-set-headers", configMap),
		annotation("custom-headers", configMap),
		annotation("fastcgi-params-configmap", configMap),
		annotation("proxy-ssl-name", serviceHost),
		annotation("upstream-vhost", serviceHost),
	}
}

func fluxRows() []row {
	return []row{
		at("spec", fluxTargets),
		at("spec/sourceRef", fluxObject),
		at("spec/chartRef", fluxObject),
		at("spec/chart/spec/sourceRef", fluxObject),
		at("spec/sources/*", fluxObject),
		at("spec/eventSources/*", fluxObject),
		at("spec/resources/*", fluxObject),
		at("spec/healthChecks/*", fluxObject),
		at("spec/imageRepositoryRef", to(fluxImage, "ImageRepository")),
		at("spec/accessFrom/namespaceSelectors/*", namespaceSelector),
	}
}

func istioRows() []row {
	istioGateway := namespacedName(schema.GroupKind{Group: istioNetworking, Kind: "Gateway"})
	return []row{
		at("spec/hosts/*", serviceHost),
		at("spec/servers/*/hosts/*", scopedHost),
		at("spec/egress/*/hosts/*", scopedHost),
		at("spec/http/*/delegate", to(istioNetworking, "VirtualService")),
		at("spec/http/*/rewrite/authority", serviceHost),
		at("spec", anywhere(map[string]reader{
			"host": serviceHost, "sni": serviceHost, "sniHosts": serviceHost, "subjectAltNames": principal,
			"gateways": istioGateway, "exportTo": namespaceName, "sourceNamespace": namespaceName,
		})),
	}
}

func istioSecurityRows() []row {
	account := namespacedName(ServiceAccount)
	return []row{at("spec/rules/*", anywhere(map[string]reader{
		"namespaces": namespaceName, "notNamespaces": namespaceName,
		"principals": principal, "notPrincipals": principal,
		"serviceAccounts": account, "notServiceAccounts": account,
		"hosts": serviceHost, "notHosts": serviceHost,
	}))}
}

func envoyReferences() reader {
	service, secret := object{kind: Service}.read, object{kind: Secret}.read
	return anywhere(map[string]reader{
		"backendRef": service, "backendRefs": service, "hostname": serviceHost,
		"caCertificateRef": secret, "caCertificateRefs": secret, "clientCertificateRef": secret, "refs": secret,
		"clientIDRef": secret, "clientSecret": secret, "credentialRefs": secret, "pullSecretRef": secret, "users": secret, "valueRef": secret,
	})
}

func ciliumRule() reader {
	service, named := object{kind: Service}.read, object{kind: Service, nameKey: "serviceName"}.read
	return anywhere(map[string]reader{
		"endpointSelector": ciliumSelector, "fromEndpoints": ciliumSelector, "toEndpoints": ciliumSelector,
		"podSelector": ciliumSelector, "namespaceSelector": namespaceSelector,
		"k8sService": named, "k8sServiceSelector": object{kind: Service, nameOptional: true}.read,
		"serviceMatcher": named, "services": service, "backendServices": service,
		"secret": object{kind: Secret}.read, "matchName": serviceHost,
	})
}

func clusterAPIRows() []row {
	typed := object{}.read
	class := schema.GroupKind{Group: "cluster.x-k8s.io", Kind: "ClusterClass"}
	return []row{
		at("spec", anywhere(map[string]reader{
			"infrastructureRef": typed, "controlPlaneRef": typed, "configRef": typed, "ref": typed, "remediationTemplate": typed,
			"identityRef": anyObject, "clientSecret": object{kind: Secret}.read,
		})),
		at("spec/topology", object{kind: class, nameKey: "class", namespaceKey: "classNamespace"}.read),
		at("spec/topology/classRef", object{kind: class}.read),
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
