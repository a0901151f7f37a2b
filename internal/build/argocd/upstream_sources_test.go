package argocd_test

import (
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// deploy runs cases whose settings are those of a source with the path app, or else a whole list of sources.
func deploy(t *testing.T, shared tree, cases ...deployment) {
	t.Helper()
	for _, d := range cases {
		source := "source: {repoURL: URL, path: app, " + d.given + "}"
		if strings.HasPrefix(d.given, "[") {
			source = "sources: " + d.given
		}
		root := `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: root, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: shop}
  ` + source
		d.run(t, root, shared, func(o *manifest.Object) string {
			return withJSON(o, o.Get("metadata", "labels"), o.Get("data"), o.Get("spec", "containers"))
		})
	}
}

func configMap(name, more string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n" + more + "\n"
}

func jsonMap(name string) string {
	return `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "` + name + `"}}`
}

const chart = "{apiVersion: v2, name: app, version: 1.0.0}"

// printing is a chart whose one object, out, has the value of an expression.
func printing(expression string) tree {
	return tree{
		"app/Chart.yaml":         chart,
		"app/templates/out.yaml": configMap("out", "data: {is: {{ "+expression+" | quote }} }"),
	}
}

// util/app/path/path.go: Path. util/argo/argo.go: validateSourcePermissions.
func TestPath(t *testing.T) {
	deploy(t, tree{"app/a.yaml": configMap("a", "")},
		deployment{"folder", "[{repoURL: URL, path: ./app/}]", nil, lines("a")},
		deployment{"absolute", "[{repoURL: URL, path: /app}]", nil,
			lines(`error: the path "/app" starts with a slash`)},
		deployment{"outside", "[{repoURL: URL, path: ../app}]", nil, lines(`error: the path "../app" leads out`)},
		deployment{"file", "[{repoURL: URL, path: app/a.yaml}]", nil, lines(`error: the path "app/a.yaml" is a file`)},
		deployment{"no path", "[{repoURL: URL}]", nil, lines("error: the source has neither a path nor a chart")},
		deployment{"no version", "[{repoURL: URL, chart: app}]", nil, lines("error: the chart has no targetRevision")},
	)
}

// pkg/apis/application/v1alpha1/types.go: GetSources.
func TestGetSources(t *testing.T) {
	const source = "{repoURL: URL, path: app}"
	deploy(t, tree{"app/a.yaml": configMap("a", ""), "other/b.yaml": configMap("b", "")},
		deployment{"sources win over source", "[{repoURL: URL, path: other}]\n  source: " + source, nil, lines("b")},
		deployment{"unless there are none", "[]\n  source: " + source, nil, lines("a")},
	)
}

// pkg/apis/application/v1alpha1/types.go: ExplicitType. util/argo/argo.go: NormalizeSource.
// util/app/discovery/discovery.go: Discover.
func TestGetAppSourceType(t *testing.T) {
	kustomization := tree{"app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": configMap("a", "")}
	deploy(t, printing("1"),
		deployment{"chart", "", nil, lines("out {is:1}")},
		deployment{"kustomization beside a chart", "", kustomization, lines("a")},
		deployment{"settings choose", "helm: {releaseName: a}", kustomization, lines("out {is:1}")},
		deployment{"empty settings do not", "helm: {}, directory: {recurse: false}", kustomization, lines("a")},
		deployment{"two", "helm: {releaseName: a}, kustomize: {namePrefix: a}", nil,
			lines("error: the source has settings for both")},
	)
}

// reposerver/repository/repository.go: mergeSourceParameters.
func TestMergeSourceParameters(t *testing.T) {
	const given = "helm: {valuesObject: {a: 1, b: 1, c: 1}}"
	deploy(t, printing("toJson .Values"),
		deployment{"the Application's own file is last, and the path stays", given, tree{
			"app/.argocd-source.yaml":      "{path: other, helm: {valuesObject: {a: 2, b: 2}}}",
			"app/.argocd-source-root.yaml": "helm: {valuesObject: {b: 3}}",
			"app/.argocd-source-else.yaml": "helm: {valuesObject: {c: 4}}",
		}, lines(`out {is:{\a\:2,\b\:3,\c\:1}}`)},
		deployment{"a null removes, and never reaches the chart", given, tree{
			"app/.argocd-source.yaml": "helm: {valuesObject: {a: null, b: null, d: {e: null}}}",
			"app/values.yaml":         "d: {e: 5}",
		}, lines(`out {is:{\c\:1,\d\:{\e\:5}}}`)},
	)
}

// reposerver/repository/repository.go: getPotentiallyValidManifests and getPotentiallyValidManifestFile.
func TestGetPotentiallyValidManifests(t *testing.T) {
	files := tree{
		"app/a.yaml":       configMap("a", ""),
		"app/b.json":       jsonMap("b"),
		"app/c.txt":        configMap("c", ""),
		"app/deep/d.yml":   configMap("d", ""),
		"app/skipped.yaml": configMap("e", "# +argocd:skip-file-rendering"),
	}
	deploy(t, files,
		deployment{"top", "", nil, lines("a", "b")},
		deployment{"recurse", "directory: {recurse: true}", nil, lines("a", "b", "d")},
		deployment{"a star matches a slash", "directory: {recurse: true, include: '*.y*ml'}", nil, lines("a", "d")},
		deployment{"exclude wins", "directory: {include: '{a,b}.*', exclude: '*.json'}", nil, lines("a")},
		deployment{"any extension", "directory: {disableExtensionFilter: true}", nil, lines("a", "b", "c")},
	)
}

// reposerver/repository/repository.go: getObjsFromYAMLOrJSON and isNullList.
// JSON that passes there for an OCI manifest fails in controller/state.go: unmarshalManifests.
func TestGetObjsFromYAMLOrJSON(t *testing.T) {
	file := func(name, text string) tree { return tree{"app/" + name: text} }
	const noObject = "error: Argo CD fails on app/x.json, which is JSON but"
	const noJSON = "error: Argo CD fails on app/x.json, which is not one"
	deploy(t, file("a.yaml", configMap("a", "")),
		deployment{"JSON without a kind", "", file("x.json", `{"title": "Orders"}`), lines("a", noObject)},
		deployment{"JSON list", "", file("x.json", "["+jsonMap("x")+"]"), lines("a", noObject)},
		deployment{"JSON null", "", file("x.json", "null"), lines("a", noObject)},
		deployment{"empty JSON", "", file("x.json", ""), lines("a", noJSON)},
		deployment{"JSON with a comment", "", file("x.json", "// a\n{}"), lines("a", noJSON)},
		deployment{"YAML named as JSON", "", file("x.json", configMap("x", "")), lines("a", "x", noJSON)},
		deployment{"two objects in JSON", "", file("x.json", jsonMap("x")+"\n"+jsonMap("y")),
			lines("a", "x", "y", noJSON)},
		deployment{"JSON with a byte order mark", "", file("x.json", "\ufeff"+jsonMap("x")), lines("a", "x")},
		deployment{"JSON without items", "", file("x.json", `{"items": null}`), lines("a")},
		deployment{"excluded JSON", "directory: {exclude: x.json}", file("x.json", "{}"), lines("a")},
		deployment{"a plugin may take the folder", "",
			tree{"app/x.json": "{}", "argo/plugin.yaml": "kind: ConfigManagementPlugin"},
			lines("a", "warning: Argo CD fails on app/x.json")},
		deployment{"YAML without a kind", "", file("x.yaml", "size: 3"), lines("a")},
		deployment{"YAML list", "", file("x.yaml", "- kind: Job"), lines("a")},
		deployment{"broken YAML", "", file("x.yaml", "size: [3"), lines("a")},
		deployment{"YAML with a kind", "", file("x.yaml", "kind: worker"),
			lines("a", "error: Argo CD fails on app/x.yaml, which it takes")},
		deployment{"a kind only later", "", file("x.yaml", "size: 3\n---\nkind: worker"), lines("a")},
		deployment{"other YAML after an object", "", file("x.yaml", configMap("x", "---\nsize: 3")),
			lines("a", "x", "error: ")},
	)
}

// gitops-engine/pkg/utils/kube/kube.go: SplitYAML. reposerver/repository/repository.go: splitYAMLOrJSON.
func TestSplitYAML(t *testing.T) {
	twice := configMap("a", "data: {k: one, k: two}")
	forgiven := lines("a {k:two}", `warning: duplicate key "k"; Argo CD keeps the last`)
	deploy(t, nil,
		deployment{"chart", "", tree{"app/Chart.yaml": chart, "app/templates/a.yaml": twice}, forgiven},
		deployment{"directory", "", tree{"app/a.yaml": twice}, forgiven},
		deployment{"exempt", "",
			tree{"app/a.yaml": configMap("a", "data: {k: one, k: two} # slipway:ignore yaml/duplicate-key")},
			lines("a {k:two}")},
		deployment{"kustomize reads first", "",
			tree{"app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": twice},
			lines(`error: duplicate key "k"`)},
	)
}

// controller/state.go: NormalizeTargetObjects.
func TestNormalizeTargetObjects(t *testing.T) {
	hooked := configMap("a", "  annotations: {helm.sh/hook: pre-install}")
	deploy(t, tree{"app/a.yaml": configMap("a", "data: {k: one}")},
		deployment{"the last source wins", "[{repoURL: URL, path: app}, {repoURL: URL, path: other}]",
			tree{"other/a.yaml": configMap("a", "  namespace: shop\ndata: {k: two}")}, lines("a {k:two}")},
		deployment{"a hook is a repeat too", "", tree{"app/b.yaml": hooked},
			lines("a", "a {k:one}", `warning: ConfigMap "a" is defined twice`)},
	)
}

// gitops-engine/pkg/sync/reconcile.go: splitHooks. gitops-engine/pkg/sync/ignore/ignore.go: Ignore.
func TestSplitHooks(t *testing.T) {
	hooks := tree{
		"app/Chart.yaml":       chart,
		"app/templates/a.yaml": configMap("a", "  annotations: {helm.sh/hook: test}\nmisspelt: 1"),
		"app/templates/b.yaml": configMap("b", "  annotations: {helm.sh/hook: pre-rollback}\nmisspelt: 1"),
		"app/templates/c.yaml": configMap("c",
			"  annotations: {helm.sh/hook: test, argocd.argoproj.io/hook: PostSync}"),
		"app/templates/d.yaml": configMap("d", "  annotations: {helm.sh/hook: pre-delete}"),
		"app/templates/e.yaml": configMap("e", "  annotations: {argocd.argoproj.io/hook: Skip}\nmisspelt: 1"),
	}
	deploy(t, hooks,
		deployment{"only hooks with a time", "", nil, lines("c", "d", "e")},
		deployment{"Helm leaves tests out first", "helm: {skipTests: true}", nil, lines("d", "e")},
	)
}

// reposerver/repository/repository.go: helmTemplate and parseKubeVersion. util/helm/cmd.go: template.
func TestHelmTemplate(t *testing.T) {
	lookup := `(lookup "v1" "Secret" "a" "b")`
	kinds := printing(`list (.Capabilities.APIVersions.Has "apps/v1") ` +
		`(.Capabilities.APIVersions.Has "apps/v1/Deployment")`)
	needsKind := printing(`required "no kind" (ternary 1 nil (.Capabilities.APIVersions.Has "a.io/v1"))`)
	deploy(t, nil,
		deployment{"names", "", printing(`print .Release.Name "/" .Release.Namespace`), lines("out {is:root/shop}")},
		deployment{"given names", "helm: {releaseName: a, namespace: b}",
			printing(`print .Release.Name "/" .Release.Namespace`), lines("out {is:a/b}")},
		deployment{"version", "helm: {kubeVersion: v1.30.2-eks-1}", printing(".Capabilities.KubeVersion.Version"),
			lines("out {is:v1.30.2}")},
		deployment{"no version", "helm: {kubeVersion: latest}", printing("1"),
			lines(`error: "latest" is not a version`)},
		deployment{"API versions", "helm: {apiVersions: [a.io/v1]}",
			printing(`.Capabilities.APIVersions.Has "a.io/v1"`), lines("out {is:true}")},
		deployment{"in place of the cluster's", "helm: {apiVersions: [a.io/v1]}", kinds,
			lines("out {is:[true false]}")},
		deployment{"in one order", "helm: {apiVersions: [a.io/v1]}", printing("first .Capabilities.APIVersions"),
			lines("out {is:admissionregistration.k8s.io/v1}")},
		deployment{"none are the cluster's", "helm: {apiVersions: []}", kinds, lines("out {is:[true true]}")},
		deployment{"lookup finds nothing", "", printing("len " + lookup), lines("out {is:0}")},
		deployment{"a field of it fails", "", printing(lookup + ".data.key"),
			lines("error: the chart does not render")},
		deployment{"a demand for it fails", "", printing(`required "no Secret" ` + lookup + ".data"),
			lines("error: the chart refuses")},
		deployment{"kinds are the cluster's", "", needsKind, lines("warning: the chart refuses")},
		deployment{"unless they are listed", "helm: {apiVersions: [b.io/v1]}", needsKind,
			lines("error: the chart refuses")},
	)
}

// reposerver/repository/repository.go: getResolvedValueFiles and getResolvedRefValueFile.
func TestGetResolvedValueFiles(t *testing.T) {
	files := printing(".Values.v")
	for name, value := range map[string]string{"app/env/a": "a", "app/env/b": "b", "app/shop": "shop", "top": "top"} {
		files[name+".yaml"] = "v: " + value
	}
	deploy(t, files,
		deployment{"the last wins", "helm: {valueFiles: [env/b.yaml, env/a.yaml]}", nil, lines("out {is:a}")},
		deployment{"a repeat counts once", "helm: {valueFiles: [env/a.yaml, env/b.yaml, env/a.yaml]}", nil,
			lines("out {is:b}")},
		deployment{"pattern", "helm: {valueFiles: ['env/*.yaml']}", nil, lines("out {is:b}")},
		deployment{"a named file keeps its place", "helm: {valueFiles: [env/b.yaml, 'env/*.yaml']}", nil,
			lines("out {is:a}")},
		deployment{"from the top", "helm: {valueFiles: [/top.yaml]}", nil, lines("out {is:top}")},
		deployment{"variable", "helm: {valueFiles: [$ARGOCD_APP_NAMESPACE.yaml]}", nil, lines("out {is:shop}")},
		deployment{"absent", "helm: {valueFiles: [none.yaml]}", nil,
			lines(`error: the values file "none.yaml" does not exist`)},
		deployment{"may be absent", "helm: {valueFiles: [shop.yaml, none.yaml], ignoreMissingValueFiles: true}", nil,
			lines("out {is:shop}")},
		deployment{"outside", "helm: {valueFiles: [../../a.yaml]}", nil,
			lines(`error: the file "../../a.yaml" lies outside`)},
	)
}

// util/argo/argo.go: GetRefSources. reposerver/repository/repository.go: resolveReferencedSources.
func TestGetRefSources(t *testing.T) {
	files := printing(".Values.v")
	files["top.yaml"] = "v: top"
	with := func(others string) string {
		const helm = "helm: {valueFiles: [$own/top.yaml], ignoreMissingValueFiles: true}"
		return "[{repoURL: URL, path: app, " + helm + "}, " + others + "]"
	}
	deploy(t, files,
		deployment{"ref", with("{repoURL: URL, ref: own}"), nil, lines("out {is:top}")},
		deployment{"no such ref", with("{repoURL: URL, ref: owm}"), nil, lines(`error: no source has the ref "own"`)},
		deployment{"twice", with("{repoURL: URL, ref: own}, {repoURL: URL, ref: own}"), nil,
			lines("out {is:top}", "error: two sources have")},
		deployment{"dot", with("{repoURL: URL, ref: own}, {repoURL: URL, ref: a.b}"), nil,
			lines("out {is:top}", `error: the ref "a.b" may`)},
		deployment{"of a chart", with("{repoURL: URL, ref: own, chart: a, targetRevision: 1.0.0}"), nil,
			lines("out {is:top}", "error: a source with a chart cannot lend", "warning: ")},
	)
}

// util/helm/cmd.go: template and cleanSetParameters. pkg/apis/application/v1alpha1/values.go: ValuesYAML.
// pkg/apis/application/v1alpha1/types.go: Envsubst. reposerver/repository/repository.go: newEnv.
func TestValuesAndParameters(t *testing.T) {
	files := printing(`print (kindOf .Values.v) "=" .Values.v`)
	files["app/file.yaml"] = "v: file"
	parameter := func(value string) string { return "helm: {parameters: [{name: v, value: '" + value + "'}]}" }
	deploy(t, files,
		deployment{"values over files", "helm: {valueFiles: [file.yaml], values: 'v: text'}", nil,
			lines("out {is:string=text}")},
		deployment{"an object in place of the text", "helm: {values: 'v: text', valuesObject: {other: 1}}", nil,
			lines("out {is:invalid=<nil>}")},
		deployment{"parameters over values", "helm: {values: 'v: text', parameters: [{name: v, value: '1'}]}", nil,
			lines("out {is:int64=1}")},
		deployment{"text over other parameters",
			"helm: {parameters: [{name: v, value: '1', forceString: true}, {name: v, value: '2'}]}", nil,
			lines("out {is:string=1}")},
		deployment{"files last",
			"helm: {fileParameters: [{name: v, path: file.yaml}], " +
				"parameters: [{name: v, value: a, forceString: true}]}",
			nil, lines("out {is:string=v: file}")},
		deployment{"commas", parameter(`a,b\,c`), nil, lines("out {is:string=a,b,c}")},
		deployment{"list", parameter("{a,b}"), nil, lines("out {is:slice=[a b]}")},
		deployment{"variables", parameter("$ARGOCD_APP_NAME-${ARGOCD_APP_PROJECT_NAME}-$HOME-$$"), nil,
			lines("out {is:string=root-default--$}")},
	)
}

// util/kustomize/kustomize.go: Build, which runs `kustomize edit`.
// The cases are what kustomize 5.8.1 does with those commands.
func TestKustomizeBuild(t *testing.T) {
	own := func(more string) tree { return tree{"app/kustomization.yaml": "resources: [a.yaml]\n" + more} }
	pod := func(image string) tree {
		files := own("images: [{name: web, newName: mirror/web, newTag: '1'}]")
		files["app/a.yaml"] = "{apiVersion: v1, kind: Pod, metadata: {name: a}, " +
			"spec: {containers: [{name: a, image: '" + image + "'}]}}"
		return files
	}
	const (
		label  = "kustomize: {commonLabels: {k: new}"
		bare   = label + ", labelWithoutSelector: true"
		taken  = `error: the kustomization has the label "k" already`
		patch  = "kustomize: {patches: [{target: {name: a}, patch: '- {op: add, path: /data, value: {k: v}}'}]"
		common = "commonLabels: {k: old}"
	)
	component := "{kind: Component, apiVersion: kustomize.config.k8s.io/v1alpha1, namePrefix: c-}"
	deploy(t, tree{"app/a.yaml": configMap("a", ""), "app/part/kustomization.yaml": component},
		deployment{"prefix replaces", "kustomize: {namePrefix: new-}", own("namePrefix: old-"), lines("new-a")},
		deployment{"image replaces the entry", "kustomize: {images: ['web:2']}", pod("web"),
			lines("a [{image:web:2,name:a}]")},
		deployment{"a star keeps a part", "kustomize: {images: ['web=*:2']}", pod("web"),
			lines("a [{image:mirror/web:2,name:a}]")},
		deployment{"empty tag", "kustomize: {images: ['web:']}", pod("web:0"), lines("a [{image:web:0,name:a}]")},
		deployment{"bare image", "kustomize: {images: [web]}", pod("web"),
			lines(`error: the image "web" changes nothing`)},
		deployment{"label", label + "}", own(common), lines("a {k:new}", taken)},
		deployment{"label of the same value", label + "}", own("commonLabels: {k: new}"), lines("a {k:new}", taken)},
		deployment{"forced label", label + ", forceCommonLabels: true}", own(common), lines("a {k:new}")},
		deployment{"label beside labels", label + "}", own("labels: [{pairs: {k: old}}]"), lines("a {k:new}")},
		deployment{"bare label", bare + "}", own("labels: [{pairs: {k: old}}]"), lines("a {k:new}", taken)},
		deployment{"bare label beside commonLabels", bare + "}", own(common), lines("a {k:old}")},
		deployment{"bare label of another sort", bare + "}", own("labels: [{pairs: {k: old}, includeTemplates: true}]"),
			lines("a {k:new}")},
		deployment{"templates with selectors", label + ", labelIncludeTemplates: true}", own(""),
			lines("a {k:new}", "error: kustomize refuses label")},
		deployment{"annotation", "kustomize: {commonAnnotations: {k: new}, forceCommonLabels: true}",
			own("commonAnnotations: {k: old}"), lines("a", `error: the kustomization has the annotation "k" already`)},
		deployment{"forced annotation", "kustomize: {commonAnnotations: {k: new}, forceCommonAnnotations: true}",
			own("commonAnnotations: {k: old}"), lines("a")},
		deployment{"patch", patch + "}", own(""), lines("a {k:v}")},
		deployment{"patch for an empty key", patch + "}", own("patches:"),
			lines("a {k:v}", "error: Argo CD cannot add patches")},
		deployment{"patch after an edit", patch + ", namePrefix: b}", own("patches:"), lines("ba {k:v}")},
		deployment{"component that is listed", "kustomize: {components: [part]}", own("components: [part]"),
			lines("c-a")},
		deployment{"component may be absent", "kustomize: {components: [none, part], ignoreMissingComponents: true}",
			own(""), lines("c-a")},
	)
}

// util/kustomize/kustomize.go: parseKustomizeBuildOptions. kustomize lets these flags win over an entry of helmCharts.
func TestParseKustomizeBuildOptions(t *testing.T) {
	const entry = "{name: app, releaseName: a, kubeVersion: 1.20.0, apiVersions: [own.io/v1]}"
	inflating := func(expression string) tree {
		return tree{
			"app/kustomization.yaml":          "helmCharts: [" + entry + "]",
			"app/charts/app/Chart.yaml":       chart,
			"app/charts/app/templates/a.yaml": printing(expression)["app/templates/out.yaml"],
		}
	}
	const has = ".Capabilities.APIVersions.Has"
	minor := inflating(".Capabilities.KubeVersion.Minor")
	deploy(t, nil,
		deployment{"version", "kustomize: {kubeVersion: '1.31'}", minor, lines("out {is:31}")},
		deployment{"the cluster's version", "", inflating(`eq .Capabilities.KubeVersion.Minor "20"`),
			lines("out {is:false}")},
		deployment{"no version", "kustomize: {kubeVersion: new}", minor, lines(`error: "new" is not a version`)},
		deployment{"API versions", "kustomize: {apiVersions: [a.io/v1]}",
			inflating(`list (` + has + ` "a.io/v1") (` + has + ` "own.io/v1")`), lines("out {is:[true false]}")},
		deployment{"in place of the cluster's", "kustomize: {apiVersions: [a.io/v1]}", inflating(has + ` "v1/Pod"`),
			lines("out {is:false}")},
		deployment{"the cluster's", "", inflating(has + ` "v1/Pod"`), lines("out {is:true}")},
		deployment{"lookup", "", inflating(`(lookup "v1" "Secret" "a" "b").data.key`),
			lines("error: the chart does not render")},
	)
}
