package fn

import (
	"fmt"
	"strings"
)

// fleet has the states that each file of a small repository may be in. The first is sound, and "" is no file.
// Together the files use every builder, and they refer to one another.
var fleet = map[string][]string{
	"cluster/root.yaml": {fluxSync("flux-system", "cluster", "")},
	"cluster/apps.yaml": {
		fluxSync("shop", "shop/prod", ", targetNamespace: shop") + fluxSync("mail", "mail", substitutes),
		fluxSync("mail", "mail", ", targetNamespace: Bad_Name") +
			fluxSync("shop", "shop/prod", ", targetNamespace: shop"),
		fluxSync("shop", "shop/prod", ", targetNamespace: shop, images: [{name: web, newTag: latest}]"),
		fluxSync("shop", "shop/prod",
			", patches: [{target: {kind: Deployment}, patch: '[{op: add, path: /spec/replicas, value: -1}]'}]"),
		"",
	},
	"cluster/settings.yaml": {
		configMap("settings, namespace: flux-system", "SIZE: '2'") +
			namespace("shop", "baseline") + namespace("mail", "baseline"),
		configMap("settings, namespace: flux-system", "SIZE: many") + namespace("shop", "restricted"),
		"",
	},
	"cluster/crd.yaml":    {ovenCRD("integer"), ovenCRD("string"), ""},
	"cluster/policy.yaml": {"", replicasPolicy("too many"), replicasPolicy("far too many")},
	"argo/app.yaml": {
		argoApp("chart", "helm: {valuesObject: {size: 3}}"),
		argoApp("chart", "helm: {valuesObject: {size: -3}}"),
		argoApp("shop/test", ""),
		"",
	},

	"shop/base/kustomization.yaml": {
		"resources: [web.yaml, oven.yaml]",
		"resources: [web.yaml]\nnamePrefix: a-",
		"resources: [web.yaml]\ntransformers: ['" + inlineFunction + "']",
		"resources: [web.yaml",
		"",
	},
	"shop/base/web.yaml": {
		deployment("web", "1"),
		deployment("web", "-1"),
		strings.Replace(deployment("web", "-1"), "replicas", "# slipway:ignore no/such-rule\n  replica", 1),
		"kind: [",
		"",
	},
	"shop/base/oven.yaml":          {oven("1"), oven("hot"), ""},
	"shop/prod/kustomization.yaml": {"resources: [../base]\npatches: [{path: patch.yaml}]", "resources: [../base]", ""},
	"shop/prod/patch.yaml":         {webPatch("replicas: 3"), webPatch("pausd: true"), ""},
	"shop/test/kustomization.yaml": {
		"resources: [../base]\nconfigMapGenerator: [{name: env, envs: [test.env]}]\ntransformers: [slipway.yaml]",
		"helmGlobals: {chartHome: ../..}\nhelmCharts: [{name: chart, releaseName: test, valuesInline: {size: -4}}]",
		"",
	},
	"shop/test/slipway.yaml": {
		function("render: {namespace: test}"),
		function("render: {patches: [{path: ../prod/patch.yaml}]}"),
		function("render: {images: [{name: webb, newTag: latest}]}\nlint: {podSecurity: restricted}"),
		function("lint: {existing: [../../cluster/crd.yaml]}"),
		"",
	},
	"shop/test/test.env": {"A=1", "A/B=2", ""},

	"mail/release.yaml": {
		release("values: {size: 2}"),
		release("values: {size: -2}"),
		release("values: {size: '${SIZE}', sise: 1}"),
		release("valuesFrom: [{kind: ConfigMap, name: values}]"),
		release("postRenderers: [{kustomize: {images: [{name: web, newTag: latest}]}}]"),
		"",
	},
	"mail/values.yaml": {
		configMap("values, namespace: mail", "values.yaml: 'size: 5'"),
		configMap("values, namespace: mail", "values.yaml: 'size: -2'"),
		"",
	},
	"mail/kustomization.yaml": {"", "resources: [release.yaml]"},

	"chart/Chart.yaml": {
		"{apiVersion: v2, name: chart, version: 1.0.0, annotations: {team: shop}}",
		"{apiVersion: v2, name: chart}",
	},
	"chart/values.yaml":        {"size: 1", "size: -1", ""},
	"chart/values.schema.json": {"", `{"properties": {"size": {"minimum": 0}}}`},
	"chart/.helmignore":        {"", "oven.yaml"},
	"chart/ci/big-values.yaml": {"", "size: big"},
	"chart/templates/_name.tpl": {
		`{{ define "name" }}{{ .Release.Name }}{{ end }}`,
		`{{ define "name" }}Bad_{{ .Release.Name }}{{ end }}`,
		"",
	},
	"chart/templates/web.yaml": {
		deployment(`{{ include "name" . }}`, "{{ .Values.size }}"),
		`{{ fail "no" }}`,
		deployment("web", sizeByAnnotation),
	},
	"chart/templates/oven.yaml": {
		"{{ if .Capabilities.APIVersions.Has \"example.com/v1\" }}\n" + oven("warm") + "{{ end }}",
		"",
	},
	"loose/settings.yaml":           {configMap("loose", "a: b"), configMap("loose", "a: 1"), ""},
	"loose/more/kustomization.yaml": {"", "resources: [../../shop/base]"},
}

const (
	fleetURL        = "https://example.com/fleet.git"
	bootstrapSource = "sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}"
	substitutes     = ", postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}"
	inlineFunction  = "{apiVersion: slipway.dev/v1, kind: Slipway, metadata: {name: base}, render: {namespace: base}}"
	// sizeByAnnotation writes into the chart's metadata, where no other rendering may find it.
	sizeByAnnotation = `{{ (merge (dict "a" .Chart.Annotations) (dict "a" (split "," (print .Values.size)))).a._0 }}`
)

func object(apiVersion, kind, name, rest string) string {
	metadata := "name: " + strings.ReplaceAll(name, ", ", "\n  ")
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata:\n  %s\n%s\n", apiVersion, kind, metadata, rest)
}

func fluxSync(name, path, more string) string {
	spec := "spec: {interval: 1h, prune: true, path: " + path + ", " + bootstrapSource + more + "}"
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name+", namespace: flux-system", spec)
}

func release(more string) string {
	spec := "spec:\n  interval: 1h\n  chart: {spec: {chart: chart, " + bootstrapSource + "}}\n  " + more
	return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "mail, namespace: mail", spec)
}

func argoApp(path, more string) string {
	spec := "spec:\n  project: default\n  destination: {name: in-cluster, namespace: argo}\n" +
		"  source: {repoURL: '" + fleetURL + "', path: " + path + ", " + more + "}"
	return object("argoproj.io/v1alpha1", "Application", "app", spec)
}

func function(settings string) string { return object("slipway.dev/v1", "Slipway", "test", settings) }

func configMap(name, data string) string { return object("v1", "ConfigMap", name, "data: {"+data+"}") }

func namespace(name, level string) string {
	return object("v1", "Namespace", name, "  labels: {pod-security.kubernetes.io/enforce: "+level+"}")
}

func deployment(name, replicas string) string {
	return object("apps/v1", "Deployment", name, "spec:\n  replicas: "+replicas+`
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}]}`)
}

func webPatch(spec string) string { return object("apps/v1", "Deployment", "web", "spec: {"+spec+"}") }

func oven(heat string) string { return object("example.com/v1", "Oven", "oven", "heat: "+heat) }

func ovenCRD(heat string) string {
	return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "ovens.example.com", `spec:
  group: example.com
  scope: Namespaced
  names: {kind: Oven, plural: ovens}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties: {heat: {type: `+heat+`}}`)
}

// soundFleet has each file in its first state.
func soundFleet() map[string]string {
	texts := map[string]string{".git/HEAD": ""}
	for path, states := range fleet {
		if states[0] != "" {
			texts[path] = states[0]
		}
	}
	return texts
}
