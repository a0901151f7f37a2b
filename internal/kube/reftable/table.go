package reftable

import "k8s.io/apimachinery/pkg/runtime/schema"

const (
	admission   = "admissionregistration.k8s.io"
	rbac        = "rbac.authorization.k8s.io"
	networking  = "networking.k8s.io"
	gatewayAPI  = "gateway.networking.k8s.io"
	certManager = "cert-manager.io"
	monitoring  = "monitoring.coreos.com"
)

var (
	certificate   = schema.GroupKind{Group: certManager, Kind: "Certificate"}
	deployment    = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	providerClass = kind("secrets-store.csi.x-k8s.io", "SecretProviderClass")
	gateway       = schema.GroupKind{Group: gatewayAPI, Kind: "Gateway"}

	// A reference to a Service that the API server calls must give its namespace.
	calledService = object{kind: Service, need: Strong, port: "port", namespaceRequired: true}.read
	backend       = object{kind: Service, need: Strong, port: "port"}.read
	volumeSecret  = object{kind: Secret}.read
)

var ofContainer = []row{
	at("env/*/valueFrom/configMapKeyRef", object{kind: ConfigMap, need: Strong, needsText: true}.read),
	at("env/*/valueFrom/secretKeyRef", object{kind: Secret, need: Strong}.read),
	at("envFrom/*/configMapRef", object{kind: ConfigMap, need: Strong}.read),
	at("envFrom/*/secretRef", object{kind: Secret, need: Strong}.read),
}

var ofPod = []row{
	{nil, podAccount},
	at("resourceClaims/*/resourceClaimName", name(kind("resource.k8s.io", "ResourceClaim"), Strong)),
	at("resourceClaims/*/resourceClaimTemplateName", name(kind("resource.k8s.io", "ResourceClaimTemplate"), Strong)),
	at("priorityClassName", name(kind("scheduling.k8s.io", "PriorityClass"), Unchecked)),
	at("runtimeClassName", name(kind("node.k8s.io", "RuntimeClass"), Unchecked)),
	at("imagePullSecrets/*", object{kind: Secret, need: Weak}.read),
	at("volumes/*/configMap", object{kind: ConfigMap, need: Strong}.read),
	at("volumes/*/secret", object{kind: Secret, need: Strong, nameKey: "secretName"}.read),
	at("volumes/*/persistentVolumeClaim", object{kind: Claim, need: Strong, nameKey: "claimName"}.read),
	at("volumes/*/csi/nodePublishSecretRef", object{kind: Secret, need: Strong}.read),
	at("volumes/*/csi/volumeAttributes/secretProviderClass", name(providerClass, Deployed)),
	at("volumes/*/cephfs/secretRef", object{kind: Secret, need: Strong}.read),
	at("volumes/*/cinder/secretRef", object{kind: Secret, need: Strong}.read),
	at("volumes/*/flexVolume/secretRef", object{kind: Secret, need: Strong}.read),
	at("volumes/*/iscsi/secretRef", object{kind: Secret, need: Strong}.read),
	at("volumes/*/rbd/secretRef", object{kind: Secret, need: Strong}.read),
	at("volumes/*/scaleIO/secretRef", object{kind: Secret, need: Strong}.read),
	at("volumes/*/storageos/secretRef", object{kind: Secret, need: Strong}.read),
	at("volumes/*/azureFile/secretName", name(Secret, Strong)),
	at("volumes/*/projected/sources/*/configMap", object{kind: ConfigMap, need: Strong}.read),
	at("volumes/*/projected/sources/*/secret", object{kind: Secret, need: Strong}.read),
	at("affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/*", affinityTerm),
	at("affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/*/podAffinityTerm", affinityTerm),
	at("affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/*", affinityTerm),
	at("affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/*/podAffinityTerm", affinityTerm),
}

var ofAnnotations = []row{
	{[]string{"cert-manager.io/inject-ca-from"}, withNeed(Deployed, namespacedName(certificate))},
	{[]string{"cert-manager.io/inject-ca-from-secret"}, withNeed(External, namespacedName(Secret))},
	{[]string{"config.kubernetes.io/depends-on"}, dependsOn},
}

var (
	ofBinding = []row{
		at("roleRef", object{kind: schema.GroupKind{Group: rbac}, need: Strong}.read),
		at("subjects/*", subject),
	}
	ofWebhooks = []row{
		at("webhooks/*/clientConfig/service", calledService),
		at("webhooks/*/namespaceSelector", namespaceSelector),
	}
	ofPolicy        = []row{at("spec/matchConstraints/namespaceSelector", namespaceSelector)}
	ofPolicyBinding = []row{
		at("spec/paramRef", object{kind: AnyKind, nameOptional: true}.read),
		at("spec/matchResources/namespaceSelector", namespaceSelector),
	}
	ofMonitor = []row{
		at("spec/namespaceSelector/matchNames/*", namespaceName),
		at("spec/endpoints/*/tlsConfig/serverName", serviceHost),
		at("spec/podMetricsEndpoints/*/tlsConfig/serverName", serviceHost),
	}
)

var ofKind = map[schema.GroupKind][]row{
	Namespace: {{[]string{"metadata", "labels", nameLabel}, namespaceName}},
	Claim:     {at("spec", claimSpec)},
	Secret:    {{nil, tokenAccount}},
	{Kind: "PersistentVolume"}: {
		at("spec/claimRef", object{kind: Claim}.read),
		at("spec/csi/controllerExpandSecretRef", volumeSecret),
		at("spec/csi/controllerPublishSecretRef", volumeSecret),
		at("spec/csi/nodeExpandSecretRef", volumeSecret),
		at("spec/csi/nodePublishSecretRef", volumeSecret),
		at("spec/csi/nodeStageSecretRef", volumeSecret),
		at("spec/flexVolume/secretRef", volumeSecret),
		at("spec/iscsi/secretRef", volumeSecret),
		at("spec/azureFile", object{kind: Secret, nameKey: "secretName", namespaceKey: "secretNamespace"}.read),
	},
	{Group: "storage.k8s.io", Kind: "StorageClass"}:                 {at("parameters", classSecrets)},
	{Group: "snapshot.storage.k8s.io", Kind: "VolumeSnapshotClass"}: {at("parameters", classSecrets)},

	Service: {at("spec/externalName", serviceHost)},
	{Group: "apps", Kind: "StatefulSet"}: {
		at("spec/serviceName", name(Service, Weak)),
		at("spec/volumeClaimTemplates/*/spec", claimSpec),
	},
	{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}: {
		at("spec/scaleTargetRef", object{need: Strong}.read),
	},
	{Group: "autoscaling.k8s.io", Kind: "VerticalPodAutoscaler"}: {at("spec/targetRef", object{need: Strong}.read)},
	{Group: "keda.sh", Kind: "ScaledObject"}: {
		at("spec/scaleTargetRef", object{kind: deployment, need: Strong}.read),
	},

	{Group: rbac, Kind: "RoleBinding"}:        ofBinding,
	{Group: rbac, Kind: "ClusterRoleBinding"}: ofBinding,

	{Group: networking, Kind: "Ingress"}: {
		at("spec/defaultBackend/service", backend),
		at("spec/rules/*/http/paths/*/backend/service", backend),
		at("spec/tls/*/secretName", name(Secret, Weak)),
		at("spec/ingressClassName", name(kind(networking, "IngressClass"), External)),
		at("metadata/annotations", annotatedIssuer),
	},
	{Group: networking, Kind: "IngressClass"}: {at("spec/parameters", object{}.read)},
	{Group: networking, Kind: "NetworkPolicy"}: {
		at("spec/ingress/*/from/*/namespaceSelector", namespaceSelector),
		at("spec/egress/*/to/*/namespaceSelector", namespaceSelector),
	},

	{Group: admission, Kind: "MutatingWebhookConfiguration"}:     ofWebhooks,
	{Group: admission, Kind: "ValidatingWebhookConfiguration"}:   ofWebhooks,
	{Group: admission, Kind: "MutatingAdmissionPolicy"}:          ofPolicy,
	{Group: admission, Kind: "ValidatingAdmissionPolicy"}:        ofPolicy,
	{Group: admission, Kind: "MutatingAdmissionPolicyBinding"}:   ofPolicyBinding,
	{Group: admission, Kind: "ValidatingAdmissionPolicyBinding"}: ofPolicyBinding,

	{Group: "apiregistration.k8s.io", Kind: "APIService"}: {at("spec/service", calledService)},
	{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}: {
		at("spec/conversion/webhook/clientConfig/service", calledService),
	},
	{Group: "flowcontrol.apiserver.k8s.io", Kind: "FlowSchema"}: {
		at("spec/rules/*/subjects/*/serviceAccount", object{kind: ServiceAccount}.read),
		at("spec/rules/*/subjects/*/user/name", userName),
		at("spec/rules/*/subjects/*/group/name", groupName),
		at("spec/rules/*/resourceRules/*/namespaces/*", namespaceName),
	},

	{Group: gatewayAPI, Kind: "ReferenceGrant"}: {at("spec/from/*", object{nameOptional: true}.read)},
	certificate: {at("spec/dnsNames/*", serviceHost), at("spec/commonName", serviceHost)},
	{Group: monitoring, Kind: "ServiceMonitor"}: ofMonitor,
	{Group: monitoring, Kind: "PodMonitor"}:     ofMonitor,
	{Group: monitoring, Kind: "Prometheus"}: {
		at("spec/alerting/alertmanagers/*", object{kind: Service, need: Weak, port: "port"}.read),
	},
}
