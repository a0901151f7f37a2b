package render

import (
	"strings"
	"testing"
)

const (
	toProd      = "namespace: prod"
	fromStaging = "{namespace: prod, namespaceFrom: staging}"
	moves       = "«staging→prod»"
	gains       = "«→, namespace: prod»"
)

func binding(kind, metadata string, subjects ...string) string {
	return object("rbac.authorization.k8s.io/v1", kind, metadata) + "subjects:\n- {" +
		strings.Join(subjects, "}\n- {") + "}\n"
}

func TestMove(t *testing.T) {
	const account = "kind: ServiceAccount, name: "
	selector := func(name string) string {
		return object("networking.k8s.io/v1", "NetworkPolicy", "name: a, namespace: "+moves) +
			"spec: {egress: [{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: " + name +
			"}}}]}]}\n"
	}
	check(t, []testCase{
		{
			name:   "scope",
			config: toProd,
			text: object("v1", "Pod", "name: a"+gains+", labels: {}") + object("v1", "Pod", "generateName: a"+gains) +
				object("v1", "Pod", "name: b, namespace: «null→prod»") +
				object("storage.k8s.io/v1", "StorageClass", "name: a"),
		},
		{name: "a CRD after its object", config: toProd, text: widget + crd("Cluster", "{type: object}")},
		{
			name:   "unknown scope",
			config: toProd,
			text:   object("example.com/v1", "Widget", "name: a"+gains),
			says:   "3: render/unknown-scope",
		},
		{
			name:   "unknown scope with a namespace",
			config: toProd,
			text:   object("example.com/v1", "Widget", "name: a, namespace: "+moves),
		},
		{
			name:   "a name that reads as a number",
			config: "namespace: '2026'",
			text:   object("v1", "Pod", `name: a«→, namespace: "2026"»`),
		},
		{name: "no metadata", config: toProd, text: "apiVersion: v1\nkind: Pod\n«→metadata:\n  namespace: prod\n»"},
		{
			name:   "bad metadata",
			config: toProd,
			text:   "apiVersion: v1\nkind: Pod\nmetadata: a\n",
			says:   "3: render/failed: the namespace cannot be set",
		},
		{
			name:   "the Namespace",
			config: toProd,
			text: object(
				"v1",
				"Namespace",
				"name: "+moves+", labels: {kubernetes.io/metadata.name: "+moves+", tier: staging}",
			),
		},
		{
			name:   "a typed List",
			config: toProd,
			text:   "apiVersion: v1\nkind: PodList\nmetadata: {}\nitems:\n- metadata: {name: a" + gains + "}\n",
		},
		{
			name:   "JSON Lines",
			config: toProd,
			text: strings.Repeat(
				`{"apiVersion":"v1","kind":"Pod","metadata":{"generateName":"a"«→,"namespace":"prod"»}}`+"\n",
				2,
			),
		},
		{
			name:   "an alias elsewhere",
			config: toProd,
			text:   object("v1", "Pod", "name: a, namespace: &n "+moves+", labels: {tier: «*n→staging»}"),
		},
		{
			name:   "only one namespace",
			config: fromStaging,
			text: object("v1", "Pod", "name: a, namespace: "+moves) +
				object("v1", "Pod", "name: a, namespace: audit") + object("v1", "Pod", "name: b"+gains),
		},

		{
			name:   "two into one",
			config: toProd,
			text:   object("v1", "Pod", "name: a, namespace: b") + object("v1", "Pod", "name: a"),
			says: `8: render/collision: ` +
				`the move to "prod" gives this and the Pod of the same name in "b" one identity`,
		},
		{
			name:   "onto an object that is there",
			config: fromStaging,
			text:   object("v1", "Namespace", "name: staging") + object("v1", "Namespace", "name: prod"),
			says:   "render/collision",
		},
		{
			name:   "what is dropped does not collide",
			config: "{namespace: prod, drop: [ns]}",
			text:   "«" + object("v1", "Namespace", "name: a") + object("v1", "Namespace", "name: b") + "→»",
		},

		{
			name:   "an account without a namespace answers to any",
			config: toProd,
			text: object("v1", "ServiceAccount", "name: a"+gains) +
				binding(
					"ClusterRoleBinding",
					"name: a",
					account+"a, namespace: «system→prod»",
					account+"a"+gains,
					account+"default"+gains,
					account+"default, namespace: «default→prod»",
					account+"default, namespace: audit",
					account+"b, namespace: system",
				) +
				binding("RoleBinding", "name: a"+gains, account+"a"),
		},
		{
			name:   "or only to namespaceFrom",
			config: fromStaging,
			text: object("v1", "ServiceAccount", "name: a"+gains) +
				binding(
					"RoleBinding",
					"name: a, namespace: audit",
					account+"a, namespace: "+moves,
					account+"a, namespace: audit",
					account+"a",
					account+"b, namespace: staging",
				),
		},
		{
			name:   "a dropped account still moves",
			config: "{namespace: prod, drop: [sa]}",
			text: "«" + object("v1", "ServiceAccount", "name: a, namespace: staging") + "→»" +
				binding("ClusterRoleBinding", "name: a", account+"a, namespace: "+moves),
		},
		{
			name:   "a short host name is only a guess",
			config: toProd,
			text: object("v1", "Service", "name: a"+gains) +
				object("v1", "Service", "name: b"+gains) + "spec: {externalName: a.com}\n",
		},
		{
			name:   "unless namespaceFrom bears it out",
			config: fromStaging,
			text: object("v1", "Service", "name: a"+gains) +
				object("v1", "Service", "name: b"+gains) + "spec: {externalName: a." + moves + "}\n",
		},
		{
			name:   "a host name in an argument",
			config: toProd,
			says:   `10: render/reference-stays: this still names a.staging.svc`,
			text: object("v1", "Service", "name: a, namespace: "+moves) + object("v1", "Pod", "name: a"+gains) +
				"spec:\n  containers: [{args: ['--url=http://a.staging.svc:80', b.staging.svc, a.audit.svc]}]\n",
		},
		{
			name:   "a host name in a ConfigMap",
			config: toProd,
			says:   "9: render/reference-stays",
			text: object("v1", "Service", "name: a, namespace: "+moves) + object("v1", "ConfigMap", "name: a"+gains) +
				"data: {a: a.staging.svc.cluster.local a.staging.svc}\n",
		},
		{name: "a selector follows namespaceFrom", config: fromStaging, text: selector(moves)},
		{
			name:   "a selector without its Namespace",
			config: toProd,
			text:   selector("staging"),
			says:   "5: render/reference-stays",
		},
	})
}

// TestReferences has a case for each reference. % marks its namespace, which must change only if that namespace moves.
//
//nolint:lll // A table of raw fixtures, with one on each line.
func TestReferences(t *testing.T) {
	const (
		admission = "admissionregistration.k8s.io/v1 "
		gateway   = "gateway.networking.k8s.io/v1 "
		ref       = "{name: a, namespace: %}"
		selector  = "{matchLabels: {kubernetes.io/metadata.name: %}, matchExpressions: [{key: kubernetes.io/metadata.name, values: [b, %]}, {key: tier, values: [staging]}]}"
		term      = "{namespaces: [%], namespaceSelector: " + selector + "}"
		affinity  = "{requiredDuringSchedulingIgnoredDuringExecution: [" + term + "], preferredDuringSchedulingIgnoredDuringExecution: [{podAffinityTerm: " + term + "}]}"
		webhooks  = "webhooks: [{clientConfig: {service: " + ref + "}, namespaceSelector: " + selector + "}]"
		subjects  = "subjects: [{kind: ServiceAccount, name: a, namespace: %}, {kind: User, name: 'system:serviceaccount:%:a'}, {kind: Group, name: 'system:serviceaccounts:%'}]"
		bound     = "spec: {paramRef: " + ref + ", matchResources: {namespaceSelector: " + selector + "}}"
		filters   = "filters: [{requestMirror: {backendRef: " + ref + "}}, {externalAuth: {backendRef: " + ref + "}}]"
		validated = "{validation: {caCertificateRefs: [{group: '', kind: Secret, name: a, namespace: %}]}}"
		class     = "parameters: {csi.storage.k8s.io/node-stage-secret-name: a, csi.storage.k8s.io/node-stage-secret-namespace: %}"
	)
	targets := object("v1", "Namespace", "name: "+moves)
	for _, kind := range []string{"v1 Service", "v1 ServiceAccount", "v1 Secret", "v1 PersistentVolumeClaim", "cert-manager.io/v1 Certificate", gateway + "Gateway", gateway + "HTTPRoute"} {
		apiVersion, name, _ := strings.Cut(kind, " ")
		targets += object(apiVersion, name, "name: a, namespace: "+moves)
	}
	var cases []testCase
	for kind, text := range map[string]string{
		"rbac.authorization.k8s.io/v1 RoleBinding":         subjects,
		"rbac.authorization.k8s.io/v1 ClusterRoleBinding":  subjects,
		admission + "MutatingWebhookConfiguration":         webhooks,
		admission + "ValidatingWebhookConfiguration":       webhooks,
		admission + "ValidatingAdmissionPolicy":            "spec: {matchConstraints: {namespaceSelector: " + selector + "}}",
		admission + "MutatingAdmissionPolicy":              "spec: {matchConstraints: {namespaceSelector: " + selector + "}}",
		admission + "ValidatingAdmissionPolicyBinding":     bound,
		admission + "MutatingAdmissionPolicyBinding":       "spec: {paramRef: {selector: {}, namespace: %}}",
		"apiregistration.k8s.io/v1 APIService":             "spec: {service: " + ref + "}",
		"apiextensions.k8s.io/v1 CustomResourceDefinition": "spec: {conversion: {webhook: {clientConfig: {service: " + ref + "}}}}",
		"flowcontrol.apiserver.k8s.io/v1 FlowSchema": "spec: {rules: [{resourceRules: [{namespaces: [%, '*']}], subjects: [{serviceAccount: " + ref + "}, {serviceAccount: {name: '*', namespace: %}}, " +
			"{user: {name: 'system:serviceaccount:%:default'}}, {group: {name: 'system:serviceaccounts:%'}}]}]}",
		"v1 PersistentVolume": "spec: {claimRef: {apiVersion: v1, kind: PersistentVolumeClaim, name: a, namespace: %}, iscsi: {secretRef: " + ref + "}, flexVolume: {secretRef: " + ref + "}, " +
			"azureFile: {secretName: a, secretNamespace: %}, csi: {nodeStageSecretRef: " + ref + ", nodePublishSecretRef: " + ref + ", nodeExpandSecretRef: " + ref +
			", controllerPublishSecretRef: " + ref + ", controllerExpandSecretRef: " + ref + "}}",
		"v1 PersistentVolumeClaim":                       "spec: {dataSourceRef: {kind: PersistentVolumeClaim, name: a, namespace: %}}",
		"storage.k8s.io/v1 StorageClass":                 class,
		"snapshot.storage.k8s.io/v1 VolumeSnapshotClass": class,
		"v1 Service":                                        "spec: {externalName: a.%.svc.cluster.local.}",
		"v1 Pod":                                            "spec: {affinity: {podAffinity: " + affinity + ", podAntiAffinity: " + affinity + "}}",
		"networking.k8s.io/v1 NetworkPolicy":                "spec: {ingress: [{from: [{namespaceSelector: " + selector + "}]}], egress: [{to: [{namespaceSelector: " + selector + "}]}]}",
		"networking.k8s.io/v1 IngressClass":                 "spec: {parameters: {kind: Secret, name: a, namespace: %}}",
		gateway + "GatewayClass":                            "spec: {parametersRef: {group: '', kind: Secret, name: a, namespace: %}}",
		gateway + "HTTPRoute":                               "spec: {parentRefs: [" + ref + ", {name: a}], rules: [{" + filters + ", backendRefs: [{name: a, namespace: %, " + filters + "}, {kind: Bucket, name: a, namespace: staging}]}]}",
		gateway + "ReferenceGrant":                          "spec: {from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: %}, {group: gateway.networking.k8s.io, kind: TLSRoute, namespace: staging}]}",
		gateway + "BackendTLSPolicy":                        "spec: {validation: {hostname: a.%.svc}}",
		"gateway.networking.x-k8s.io/v1alpha1 XListenerSet": "spec: {parentRef: " + ref + "}",
		gateway + "Gateway": "spec: {listeners: [{tls: {certificateRefs: [" + ref + "]}, allowedRoutes: {namespaces: {selector: " + selector + "}}}], allowedListeners: {namespaces: {selector: " + selector + "}}, " +
			"tls: {backend: {clientCertificateRef: " + ref + "}, frontend: {default: " + validated + ", perPort: [{tls: " + validated + "}]}}}",
		"cert-manager.io/v1 Certificate":          "spec: {commonName: a.%.svc, dnsNames: [a, a.%, a.%.svc.cluster, '*.a.%.svc', a-0.a.%.svc, '*.%.svc', a.staging.example.com, c.staging.svc]}",
		"monitoring.coreos.com/v1 ServiceMonitor": "spec: {namespaceSelector: {matchNames: [%]}, endpoints: [{tlsConfig: {serverName: a.%.svc}}]}",
		"monitoring.coreos.com/v1 PodMonitor":     "spec: {namespaceSelector: {matchNames: [%]}, podMetricsEndpoints: [{tlsConfig: {serverName: a.%.svc}}]}",
		"monitoring.coreos.com/v1 Prometheus":     "spec: {alerting: {alertmanagers: [" + ref + "]}}",
		"v1 ConfigMap": "  annotations:\n    cert-manager.io/inject-ca-from: %/a\n    cert-manager.io/inject-ca-from-secret: %/a\n    config.kubernetes.io/depends-on: >-\n" +
			"      /Namespace/%, /namespaces/%/Service/a,\n      cert-manager.io/namespaces/%/Certificate/a, /namespaces/staging/Service/c",
	} {
		apiVersion, name, _ := strings.Cut(kind, " ")
		referrer := "---\napiVersion: " + apiVersion + "\nkind: " + name + "\nmetadata:\n  name: b\n  namespace: prod\n" + text + "\n"
		cases = append(cases,
			testCase{name: name + " follows", config: toProd, text: strings.ReplaceAll(referrer, "%", moves) + targets},
			testCase{name: name + " stays", config: toProd, text: strings.ReplaceAll(referrer, "%", "audit") + targets})
	}
	check(t, cases)
}
