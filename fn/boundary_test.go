package fn

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/lint/report"
)

// canary is a text that a pull request must not be able to get into a report.
const canary = "otter5basalt"

// canaryFiles each show the canary in some output, if a build reads them.
var canaryFiles = map[string]string{
	"object.yaml":                  canaryObject,
	"patch.yaml":                   "{apiVersion: v1, kind: ConfigMap, metadata: {name: own}, " + canary + ": 1}",
	"replacement.yaml":             "source: {kind: " + canary + "}\ntargets: [{select: {kind: ConfigMap}}]",
	"labels.yaml":                  canaryTransformer,
	"fields.yaml":                  "commonLabels: [{path: " + canary + ", create: true}]",
	"values.yaml":                  "text: " + canary,
	"overrides.yaml":               "helm: {parameters: [{name: text, value: " + canary + "}]}",
	"settings.env":                 "text=" + canary,
	"config.yaml":                  canary + ": 1",
	"crd.yaml":                     canaryCRD,
	"base/kustomization.yaml":      "resources: [object.yaml]",
	"base/object.yaml":             canaryObject,
	"component/kustomization.yaml": canaryComponent,
	"plain/object.yaml":            canaryObject,
	"charts/web/Chart.yaml":        webChart,
	"charts/web/templates/a.yaml":  canaryObject,
}

const (
	canaryObject = "{apiVersion: v1, kind: ConfigMap, metadata: {name: own}, " +
		"data: {k: " + canary + "}, " + canary + ": 1}"
	canaryCRD = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, " +
		"metadata: {name: widgets.example.com}, " +
		"spec: {group: example.com, scope: Cluster, names: {kind: Widget, plural: widgets}, " +
		"versions: [{name: v1, served: true, storage: true, " +
		"schema: {openAPIV3Schema: {type: object, required: [" + canary + "]}}}]}}"
	canaryTransformer = "{apiVersion: builtin, kind: PrefixSuffixTransformer, metadata: {name: a}, " +
		"prefix: " + canary + ", fieldSpecs: [{path: metadata/name}]}"
	canaryComponent = "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, namePrefix: " + canary + "}"

	widget     = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: own}}"
	ownObject  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: own}}"
	webChart   = "{apiVersion: v2, name: web, version: 1.0.0}"
	showsText  = "{{ with .Values.text }}{{ fail . }}{{ end }}"
	fluxSource = "sourceRef: {kind: GitRepository, name: flux-system}"
)

// fileReference is how a build comes to read a file: by a field that takes a path, or by the file's name.
type fileReference struct {
	name string
	// target is a key of canaryFiles.
	target string
	// files are the files of the folder app. PATH in them is replaced by the target's path from the folder start,
	// which defaults to app.
	files map[string]string
	start string
	// linkAt is the file of app that is a link to the target, if no field names it.
	linkAt string
}

func kustomization(text string) map[string]string {
	return map[string]string{"kustomization.yaml": text, "own.yaml": ownObject}
}

// withChart adds the chart app/charts/web to one file.
func withChart(name, text string) map[string]string {
	return map[string]string{"charts/web/Chart.yaml": webChart, "charts/web/templates/show.yaml": showsText, name: text}
}

func fluxKustomization(spec string) string {
	return "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, " +
		"metadata: {name: a, namespace: flux-system}, " +
		"spec: {interval: 1m, prune: true, targetNamespace: a, " + fluxSource + ", " + spec + "}}"
}

func helmRelease(chart string) string {
	return "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: a, namespace: flux-system}, " +
		"spec: {interval: 1m, chart: {spec: {" + fluxSource + ", " + chart + "}}}}"
}

func applicationSpec(source string) string {
	return "{project: default, destination: {name: in-cluster, namespace: a}, " +
		"source: {repoURL: " + repository + ", " + source + "}}"
}

func application(source string) string {
	return "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, " +
		"spec: " + applicationSpec(source) + "}"
}

const repository = "'https://example.com/repo.git'"

var fileReferences = []fileReference{
	{name: "a file in a walk", target: "object.yaml", linkAt: "linked.yaml"},
	{name: "a kustomization in a walk", target: "config.yaml", linkAt: "kustomization.yaml"},

	{name: "resources", target: "object.yaml", files: map[string]string{"kustomization.yaml": "resources: [PATH]"}},
	{name: "a base", target: "base", files: map[string]string{"kustomization.yaml": "resources: [PATH]"}},
	{name: "an unreadable kustomization", target: "base",
		files: map[string]string{"kustomization.yaml": "resources: [PATH]\n\tx"}},
	{name: "components", target: "component", files: kustomization("resources: [own.yaml]\ncomponents: [PATH]")},
	{name: "patches", target: "patch.yaml", files: kustomization("resources: [own.yaml]\npatches: [{path: PATH}]")},
	{name: "patchesStrategicMerge", target: "patch.yaml",
		files: kustomization("resources: [own.yaml]\npatchesStrategicMerge: [PATH]")},
	{name: "replacements", target: "replacement.yaml",
		files: kustomization("resources: [own.yaml]\nreplacements: [{path: PATH}]")},
	{name: "transformers", target: "labels.yaml", files: kustomization("resources: [own.yaml]\ntransformers: [PATH]")},
	{name: "configurations", target: "fields.yaml",
		files: kustomization("resources: [own.yaml]\ncommonLabels: {a: b}\nconfigurations: [PATH]")},
	{name: "a generator's files", target: "values.yaml",
		files: kustomization("configMapGenerator: [{name: a, files: [k=PATH]}]")},
	{name: "a generator's envs", target: "settings.env",
		files: kustomization("configMapGenerator: [{name: a, envs: [PATH]}]")},
	{name: "a plugin's files", target: "values.yaml", files: kustomization(
		"generators:\n- '{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: a}, files: [k=PATH]}'")},
	{name: "valuesFile", target: "values.yaml",
		files: withChart("kustomization.yaml", "helmCharts: [{name: web, valuesFile: PATH}]")},
	{name: "additionalValuesFiles", target: "values.yaml",
		files: withChart("kustomization.yaml", "helmCharts: [{name: web, additionalValuesFiles: [PATH]}]")},
	{name: "chartHome", target: "charts",
		files: kustomization("helmGlobals: {chartHome: PATH}\nhelmCharts: [{name: web}]")},

	{name: "a chart's template", target: "object.yaml", linkAt: "templates/a.yaml",
		files: map[string]string{"Chart.yaml": webChart}},
	{name: "a chart's values", target: "values.yaml", linkAt: "charts/web/values.yaml", files: withChart("README", "")},
	{name: "a chart's test values", target: "values.yaml", linkAt: "charts/web/ci/a-values.yaml",
		files: withChart("README", "")},
	{name: "a subchart", target: "charts/web", linkAt: "charts/web",
		files: map[string]string{"Chart.yaml": "{apiVersion: v2, name: top, version: 1.0.0}"}},
	{name: ".Files", target: "base", linkAt: "data", files: map[string]string{
		"Chart.yaml": webChart, "templates/a.yaml": `{{ fail (.Files.Get "data/object.yaml") }}`}},
	{name: "a dependency", target: "charts/web", files: map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: top, version: 1.0.0, " +
			"dependencies: [{name: web, repository: 'file://PATH'}]}"}},

	{name: "Flux's path", target: "plain", start: ".",
		files: map[string]string{"flux.yaml": fluxKustomization("path: PATH")}},
	{name: "Flux's resources", target: "object.yaml", start: "app/built", files: map[string]string{
		"flux.yaml": fluxKustomization("path: app/built"), "built/kustomization.yaml": "resources: [PATH]"}},
	{name: "a file in Flux's folder", target: "object.yaml", linkAt: "built/linked.yaml",
		files: map[string]string{"flux.yaml": fluxKustomization("path: app/built")}},
	{name: "a HelmRelease's chart", target: "charts/web", start: ".",
		files: map[string]string{"flux.yaml": helmRelease("chart: PATH")}},
	{name: "valuesFiles", target: "values.yaml", start: ".",
		files: withChart("flux.yaml", helmRelease("chart: app/charts/web, valuesFiles: [PATH]"))},
	{name: "an artifact's copy", target: "object.yaml", start: ".", files: map[string]string{"flux.yaml": "" +
		"{apiVersion: source.extensions.fluxcd.io/v1beta1, kind: ArtifactGenerator, " +
		"metadata: {name: a, namespace: flux-system}, spec: {" +
		"sources: [{alias: repo, kind: GitRepository, name: flux-system}], " +
		"artifacts: [{name: made, copy: [{from: '@repo/PATH', to: '@artifact/object.yaml'}]}]}}\n---\n" +
		strings.Replace(fluxKustomization("path: ."), fluxSource,
			"sourceRef: {kind: ExternalArtifact, name: made}", 1)}},

	{name: "Argo CD's path", target: "plain", start: ".",
		files: map[string]string{"argo.yaml": application("path: PATH")}},
	{name: "a file in Argo CD's folder", target: "object.yaml", linkAt: "built/linked.yaml",
		files: map[string]string{"argo.yaml": application("path: app/built")}},
	{name: "valueFiles", target: "values.yaml", start: "app/charts/web", files: withChart("argo.yaml",
		application("path: app/charts/web, helm: {valueFiles: [PATH]}"))},
	{name: "fileParameters", target: "values.yaml", start: "app/charts/web", files: withChart("argo.yaml",
		application("path: app/charts/web, helm: {fileParameters: [{name: text, path: PATH}]}"))},
	{name: "Argo CD's overrides", target: "overrides.yaml", linkAt: "charts/web/.argocd-source.yaml",
		files: withChart("argo.yaml",
			application("path: app/charts/web"))},
	{name: "a git generator", target: "values.yaml", linkAt: "sets/linked.txt",
		files: map[string]string{"argo.yaml": "" +
			"{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: a}, spec: {" +
			"generators: [{git: {repoURL: " + repository + ", revision: HEAD, files: [{path: 'app/sets/*'}]}}], " +
			"template: {metadata: {name: a}, spec: " + applicationSpec("path: '{{text}}'") + "}}}"}},

	{name: "the configuration", target: "config.yaml", linkAt: "../.slipway.yaml"},
	{name: "schemas", target: "crd.yaml", start: ".", files: configuration("lint: {schemas: [PATH]}")},
	{name: "a file among the schemas", target: "crd.yaml", linkAt: "../crds/linked.yaml",
		files: configuration("lint: {schemas: [crds]}")},
	{name: "existing", target: "crd.yaml", start: ".", files: configuration("lint: {existing: [PATH]}")},
	{name: "previous", target: "object.yaml", start: ".", files: configuration("lint: {previous: [PATH]}")},
	{name: "a file of the previous state", target: "object.yaml", linkAt: "../old/linked.yaml",
		files: configuration("lint: {previous: [old]}")},
	{name: "render's patches", target: "patch.yaml", start: ".",
		files: configuration("render: {patches: [{path: PATH}]}")},
}

func configuration(text string) map[string]string {
	return map[string]string{"../.slipway.yaml": text, "own.yaml": ownObject, "widget.yaml": widget}
}

// These are the folders for the canary, relative to the checkout. The first is within the boundary, but git ignores it.
const withinBoundary = "app/ignored"

var beyondBoundary = []string{"../outside", ".git/canary", "app/worktree"}

// spellings lead from a folder to a target. Both are absolute paths.
var spellings = []func(t *testing.T, folder, target string) string{
	func(_ *testing.T, folder, target string) string { return relativePath(folder, target) },
	func(_ *testing.T, _, target string) string { return target },
	func(t *testing.T, folder, target string) string {
		name := "link" + filepath.Ext(target)
		link(t, filepath.Join(folder, name), relativePath(folder, target))
		return name
	},
	func(t *testing.T, folder, target string) string {
		link(t, filepath.Join(folder, "link"), filepath.Dir(target))
		return "link/" + filepath.Base(target)
	},
	func(t *testing.T, folder, target string) string {
		link(t, filepath.Join(folder, "second"), relativePath(folder, filepath.Dir(target)))
		link(t, filepath.Join(folder, "first"), "second/"+filepath.Base(target))
		return "first"
	},
}

func TestNothingBeyondTheBoundaryIsShown(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const direct, firstLink = 0, 2
	for _, ref := range fileReferences {
		t.Run(ref.name, func(t *testing.T) {
			if shown := ref.try(t, withinBoundary, direct); !strings.Contains(shown, canary) {
				t.Fatalf("this proves nothing, since it shows no canary even from within the boundary:\n%s", shown)
			}
			for _, folder := range beyondBoundary {
				plain := random.IntN(firstLink)
				linked := firstLink + random.IntN(len(spellings)-firstLink)
				for _, spelling := range []int{plain, linked} {
					if shown := ref.try(t, folder, spelling); strings.Contains(shown, canary) {
						t.Errorf("the canary in %s is shown by spelling %d:\n%s", folder, spelling, shown)
					}
				}
			}
		})
	}
}

// try makes a checkout in which the reference leads to the canary, and returns the outputs of all commands.
func (ref fileReference) try(t *testing.T, canaryFolder string, spelling int) string {
	top := filepath.Join(t.TempDir(), "repo")
	put(t, top, map[string]string{".git/HEAD": "", ".gitignore": "ignored", "app/worktree/.git": "gitdir: elsewhere"})
	put(t, filepath.Join(top, canaryFolder), canaryFiles)
	t.Chdir(top)
	app := filepath.Join(top, "app")
	target := filepath.Join(top, canaryFolder, ref.target)
	start := filepath.Join(top, cmp.Or(ref.start, "app"))
	if ref.linkAt != "" {
		start = filepath.Dir(filepath.Join(app, ref.linkAt))
	}
	path := spellings[spelling](t, start, target)
	if ref.linkAt != "" {
		link(t, filepath.Join(app, ref.linkAt), path)
	}
	for name, text := range ref.files {
		put(t, app, map[string]string{name: strings.ReplaceAll(text, "PATH", path)})
	}
	return allOutputs(Request{Paths: []string{"app"}})
}

func allOutputs(request Request) string {
	var out strings.Builder
	config := &Config{}
	if _, err := os.Lstat(".slipway.yaml"); err == nil {
		if config, err = (Setup{}).Read(request.Paths); err != nil {
			return err.Error()
		}
	}
	config.Lint.Repositories = []string{strings.Trim(repository, "'")}
	show := func(r *lint.Report, changes []lint.Change, err error) {
		if err != nil {
			fmt.Fprintln(&out, err)
			return
		}
		for _, format := range []string{"text", "markdown", "json"} {
			_ = report.WritePlan(&out, r, changes, report.Options{Format: format})
		}
		for _, format := range []string{"sarif", "junit", "github"} {
			_ = report.Write(&out, r, report.Options{Format: format})
		}
	}
	workspace := NewWorkspace(config, request)
	show(workspace.Diff(context.Background()))
	r, images, err := workspace.Images(context.Background())
	show(r, nil, err)
	fmt.Fprintln(&out, images)
	for _, render := range []func(context.Context) (*Rendered, error){workspace.Render, workspace.RenderFiles} {
		rendered, err := render(context.Background())
		if err != nil {
			fmt.Fprintln(&out, err)
			continue
		}
		show(rendered.Report, nil, rendered.WriteText(&out))
	}
	return out.String()
}

func put(t *testing.T, folder string, texts map[string]string) {
	t.Helper()
	for name, text := range texts {
		path := filepath.Join(folder, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func link(t *testing.T, path, target string) {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.Symlink(target, path)); err != nil {
		t.Fatal(err)
	}
}

func relativePath(folder, target string) string {
	path, _ := filepath.Rel(folder, target) // both are absolute
	return path
}
