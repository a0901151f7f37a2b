package render

import (
	"encoding/base64"
	"strings"
	"testing"
)

// TestProjectReferences is TestReferences for the well-known projects.
//
//nolint:lll // A table of raw fixtures, with one on each line.
func TestProjectReferences(t *testing.T) {
	const (
		ref      = "{name: a, namespace: %}"
		source   = "{kind: GitRepository, name: a, namespace: %}"
		selector = "{matchLabels: {kubernetes.io/metadata.name: %}}"
		host     = "a.%.svc.cluster.local"
	)
	targets := object("v1", "Namespace", "name: "+moves)
	for _, kind := range []string{
		"v1 Service", "v1 ServiceAccount", "v1 Secret", "v1 ConfigMap", "source.toolkit.fluxcd.io/v1 GitRepository",
		"kustomize.toolkit.fluxcd.io/v1 Kustomization", "helm.toolkit.fluxcd.io/v2 HelmRelease", "networking.istio.io/v1 Gateway",
		"cluster.x-k8s.io/v1beta1 ClusterClass", "operators.coreos.com/v1alpha1 CatalogSource", "image.openshift.io/v1 ImageStream",
		"snapshot.storage.k8s.io/v1 VolumeSnapshot", "traefik.io/v1alpha1 Middleware", "gateway.networking.k8s.io/v1 Gateway",
	} {
		apiVersion, name, _ := strings.Cut(kind, " ")
		targets += object(apiVersion, name, "name: a, namespace: "+moves)
	}
	var cases []testCase
	for kind, text := range map[string]string{
		"kustomize.toolkit.fluxcd.io/v1 Kustomization": "spec: {targetNamespace: %, sourceRef: " + source + ", dependsOn: [" + ref + ", {name: c, namespace: staging}]}",
		"helm.toolkit.fluxcd.io/v2 HelmRelease":        "spec: {storageNamespace: %, chart: {spec: {sourceRef: " + source + "}}, dependsOn: [" + ref + "]}",
		"notification.toolkit.fluxcd.io/v1beta3 Alert": "spec: {eventSources: [{kind: HelmRelease, name: '*', namespace: %}]}",
		"argoproj.io/v1alpha1 Application":             "spec: {destination: {server: 'https://kubernetes.default.svc', namespace: %}}",
		"monitoring.coreos.com/v1 Prometheus":          "spec: {ruleNamespaceSelector: " + selector + "}",
		"monitoring.coreos.com/v1 Probe":               "spec: {prober: {url: 'a.%.svc:9115'}}",
		"external-secrets.io/v1 ClusterSecretStore": "spec: {conditions: [{namespaces: [%]}], provider: {vault: {caProvider: {type: ConfigMap, name: a, namespace: %}, " +
			"auth: {tokenSecretRef: " + ref + ", kubernetes: {serviceAccountRef: " + ref + "}}}}}",
		"networking.istio.io/v1 VirtualService":            "spec: {hosts: [" + host + "], gateways: [%/a, mesh], exportTo: [%, .], tcp: [{route: [{destination: {host: " + host + "}}]}]}",
		"networking.istio.io/v1 DestinationRule":           "spec: {host: " + host + "}",
		"networking.istio.io/v1 Sidecar":                   "spec: {egress: [{hosts: [%/*, %/" + host + ", ./*]}]}",
		"security.istio.io/v1 AuthorizationPolicy":         "spec: {rules: [{from: [{source: {namespaces: [%], principals: [cluster.local/ns/%/sa/a]}}]}]}",
		"cilium.io/v2 CiliumNetworkPolicy":                 "spec: {egress: [{toEndpoints: [{matchLabels: {'k8s:io.kubernetes.pod.namespace': %}}], toServices: [{k8sService: {serviceName: a, namespace: %}}]}]}",
		"cluster.x-k8s.io/v1beta1 Cluster":                 "spec: {topology: {class: a, classNamespace: %}, infrastructureRef: {apiVersion: v1, kind: Secret, name: a, namespace: %}}",
		"operators.coreos.com/v1alpha1 Subscription":       "spec: {source: a, sourceNamespace: %}",
		"build.openshift.io/v1 BuildConfig":                "spec: {output: {to: {kind: ImageStreamTag, name: 'a:v1', namespace: %}}}",
		"kyverno.io/v1 Policy":                             "spec: {rules: [{exclude: {any: [{resources: {namespaces: [%]}}]}, generate: {clone: " + ref + "}}]}",
		"eventing.knative.dev/v1 Trigger":                  "spec: {subscriber: {ref: {apiVersion: v1, kind: Service, name: a, namespace: %}}}",
		"gateway.envoyproxy.io/v1alpha1 SecurityPolicy":    "spec: {oidc: {clientSecret: " + ref + "}, extAuth: {http: {backendRefs: [" + ref + "]}}}",
		"metallb.io/v1beta1 IPAddressPool":                 "spec: {serviceAllocation: {namespaces: [%], namespaceSelectors: [" + selector + "]}}",
		"tekton.dev/v1alpha1 VerificationPolicy":           "spec: {authorities: [{key: {secretRef: " + ref + "}}]}",
		"snapshot.storage.k8s.io/v1 VolumeSnapshotContent": "spec: {volumeSnapshotRef: " + ref + "}",
		"traefik.io/v1alpha1 IngressRoute":                 "spec: {routes: [{services: [" + ref + "], middlewares: [" + ref + "]}]}",
		"security.istio.io/v1 RequestAuthentication":       "spec: {targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: a, namespace: %}]}",
		"apiextensions.crossplane.io/v1 Composition":       "spec: {pipeline: [{credentials: [{secretRef: " + ref + "}]}]}",
		"networking.k8s.io/v1 Ingress":                     "  annotations: {nginx.ingress.kubernetes.io/auth-secret: %/a, nginx.ingress.kubernetes.io/custom-headers: %/a}",
	} {
		apiVersion, name, _ := strings.Cut(kind, " ")
		referrer := "---\napiVersion: " + apiVersion + "\nkind: " + name + "\nmetadata:\n  name: b\n  namespace: prod\n" + text + "\n"
		cases = append(cases,
			testCase{name: name + " follows", config: toProd, text: strings.ReplaceAll(referrer, "%", moves) + targets},
			testCase{name: name + " stays", config: toProd, text: strings.ReplaceAll(referrer, "%", "audit") + targets})
	}
	remote := object("argoproj.io/v1alpha1", "Application", "name: b, namespace: prod") + "spec: {destination: {name: edge, namespace: staging}}\n"
	check(t, append(cases, testCase{name: "another cluster's namespace", config: toProd, text: remote + targets, says: "render/reference-stays"}))
}

func TestBindingToARoleOfTheCluster(t *testing.T) {
	bound := func(namespace string) string {
		return object("v1", "ServiceAccount", "name: a, namespace: "+moves) +
			binding(
				"RoleBinding",
				"name: a, namespace: "+namespace,
				"kind: ServiceAccount, name: a, namespace: "+moves,
			) + "roleRef: {kind: Role, name: reader}\n"
	}
	check(t, []testCase{
		{name: "stays", config: toProd, text: bound("kube-system")},
		{
			name:   "goes with its Role",
			config: toProd,
			text: bound("«kube-system→prod»") +
				object("rbac.authorization.k8s.io/v1", "Role", "name: reader, namespace: «kube-system→prod»"),
		},
		{name: "in another namespace", config: toProd, text: bound(moves)},
	})
}

func TestTextThatNamesTheOldNamespace(t *testing.T) {
	targets := object("v1", "Service", "name: a, namespace: "+moves) +
		object("v1", "ServiceAccount", "name: a, namespace: "+moves)
	container := func(text string) string { return pod + "spec: {containers: [{" + text + "}]}\n" }
	policy := func(expression string) string {
		return object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "name: a") +
			`spec: {validations: [{expression: "` + expression + "\"}]}\n"
	}
	custom := func(spec string) string {
		return object("example.com/v1", "Widget", "name: a, namespace: prod") + "spec: " + spec + "\n"
	}
	annotated := func(annotations string) string {
		return object("v1", "ConfigMap", "name: a, namespace: prod, annotations: {"+annotations+"}")
	}
	for _, c := range []struct {
		want int
		text string
	}{
		{
			4,
			container("args: [--namespace=staging, '--watch-namespaces=audit,staging', -n, staging, --cert=staging/a]"),
		},
		{2, container("command: [sh, -c, 'kubectl -n staging get pods', 'curl a.staging:80']")},
		{1, container("env: [{name: WATCH_NAMESPACE, value: staging}, {name: TIER, value: staging}]")},
		{
			0,
			container("args: [--tier=staging, --namespace=staging-2, a.staging.example.com, /srv/staging/a, " +
				"b.staging]"),
		},
		{1, container("livenessProbe: {exec: {command: [curl, a.staging]}}")},
		{1, container("lifecycle: {preStop: {httpGet: {host: a.staging.svc}}}")},
		{1, container("args: ['$(POD).staging.svc', 'staging.example.com']")},
		{1, pod + "spec: {dnsConfig: {searches: [staging.svc.cluster.local]}}\n"},
		{1, annotated("example.com/url: 'http://a.staging.svc', meta.helm.sh/release-namespace: staging")},
		{0, annotated("config.kubernetes.io/path: staging/a")},
		{1, policy("request.namespace in ['audit', 'staging']")},
		{1, policy("request.userInfo.username != 'system:serviceaccount:staging:a'")},
		{0, policy("namespaceObject.metadata.labels.tier == 'staging'")},
		{2, custom("{values: {url: 'http://a.staging.svc', watchNamespace: staging, tier: staging}}")},
		{1, custom(`{expr: 'up{namespace="staging"}'}`)},
	} {
		input, _ := sides(c.text + targets)
		_, said := renderText(Config{Namespace: "prod"}, input)
		if strings.Count(said, "render/reference-stays") != c.want {
			t.Errorf("said %q of\n%swant %d warnings", said, c.text, c.want)
		}
	}
}

func TestSecretThatNamesTheOldNamespace(t *testing.T) {
	const url = "postgres://ledger.staging.svc"
	service := object("v1", "Service", "name: ledger, namespace: "+moves)
	secret := object("v1", "Secret", "name: a, namespace: prod") +
		"stringData: {plain: '" + url + "'}\ndata: {encoded: " + base64.StdEncoding.EncodeToString([]byte(url)) + "}\n"
	input, _ := sides(service + secret)
	_, said := renderText(Config{Namespace: "prod"}, input)
	if strings.Count(said, "render/reference-stays") != 2 || strings.Contains(said, "ledger") {
		t.Errorf("said %q; want two warnings that show nothing of the values", said)
	}
}
