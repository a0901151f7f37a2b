package fn

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage/assist"
)

const (
	typedPod = "apiVersion: v1\nkind: Pod\nmetadata: {name: shop}\nspec:\n  containers:\n  - name: shop\n"

	widgetHeader = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n"
	widgetCRD    = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [mode]
            properties:
              mode: {type: string, enum: [Fast, "on"], default: Fast, description: How it turns.}
              code: {type: integer, enum: [301, 302]}
              parts: {type: object, additionalProperties: {type: object, properties: {weight: {type: integer}}}}
`

	typedRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: &name shop, namespace: flux-system}
spec:
  interval: 1h
  releaseName: *name
  chart: {spec: {chart: shop, sourceRef: {kind: GitRepository, name: flux-system}}}
`
	typedApplication = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
  source:
    repoURL: https://example.com/repo.git
    path: shop
    helm:
`
)

var shopChart = map[string]string{
	"shop/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0,\n" +
		"  dependencies: [{name: mail, alias: post, version: 1.0.0, condition: post.enabled}]}\n",
	"shop/values.yaml": "image: {tag: v1}\ndebug: false\npassword: hunter2hunter2\nunread: 1\n" +
		"post: {enabled: false}\nresources: {limits: {cpu: 1}}\n",
	"shop/values.schema.json": `{"properties": {"tier": {
  "enum": ["gold", "tin"], "description": "What is paid for."}}}`,
	"shop/templates/map.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  a: "{{ .Values.image.tag }} {{ .Values.image.digest }} {{ .Values.debug }} {{ .Values.password }} {{ .Values.tier }}"
  b: "{{ range .Values.hosts }}{{ .path }}{{ end }}"
  c: {{ toJson .Values.resources | quote }}
`,
	"shop/charts/mail/Chart.yaml":         "{apiVersion: v2, name: mail, version: 1.0.0}\n",
	"shop/charts/mail/templates/map.yaml": "# {{ .Values.relay }}\n",
}

var shopUnderFlux = map[string]string{
	"cluster/sync.yaml": `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1h, url: "https://example.com/repo.git"}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1h, prune: true, path: ./cluster, sourceRef: {kind: GitRepository, name: flux-system}}
`,
}

// typing holds the files of a folder by name. One of them is being edited, and has the cursor ‸.
type typing map[string]string

// beside adds other files, unless there already is one of the same name.
func (files typing) beside(others ...map[string]string) typing {
	all := typing{}
	for _, other := range append(others, files) {
		maps.Copy(all, other)
	}
	return all
}

func linting(settings string) typing {
	return typing{".slipway.yaml": "{apiVersion: slipway.dev/v1, kind: Slipway, lint: {" + settings + "}}\n"}
}

// pulledShop returns files in which the chart shop is only in the cache.
func pulledShop() typing {
	files := linting("cache: pulled")
	entry := cache.In("/pulled").PathOf(cache.Chart("https://example.com/charts", "shop", "1.0.0"))
	for name, text := range shopChart {
		files[entry+strings.TrimPrefix(name, "shop")] = text
	}
	return files
}

// twoClusters returns two clusters with different copies of a CRD. Each has a widget with the given lines as its spec.
func twoClusters(dev, prod string) typing {
	const kustomization = "resources: [crd.yaml, a.yaml]\n"
	return typing{
		"dev/kustomization.yaml":  kustomization,
		"dev/crd.yaml":            widgetCRD,
		"dev/a.yaml":              widgetHeader + "spec:\n" + dev,
		"prod/kustomization.yaml": kustomization,
		"prod/crd.yaml":           strings.ReplaceAll(widgetCRD, "mode", "style"),
		"prod/a.yaml":             widgetHeader + "spec:\n" + prod,
	}
}

// analyze judges the unsaved text. If isStale is set, the analysis is of the text without the cursor's line.
func (files typing) analyze(t *testing.T, isStale bool) (*Analysis, assist.Cursor) {
	t.Helper()
	folder := t.TempDir()
	var at assist.Cursor
	unsaved := map[string][]byte{}
	for name, text := range files.beside(linting("repositories: ['https://example.com/repo.git']")) {
		path := filepath.Join(folder, name)
		if before, after, ok := strings.Cut(text, "‸"); ok {
			above := before[:strings.LastIndexByte(before, '\n')+1]
			text = before + after
			at = assist.Cursor{File: path, Text: []byte(text)}
			at.Line = 1 + strings.Count(above, "\n")
			at.Column = 1 + utf8.RuneCountInString(before[len(above):])
			if _, below, _ := strings.Cut(after, "\n"); isStale {
				text = above + below
			}
			unsaved[path] = []byte(text)
			text = ""
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	workspace, err := (&Project{Folder: folder, Paths: []string{"."}}).Workspace(unsaved)
	if err != nil {
		t.Fatal(err)
	}
	analysis, err := workspace.Analyze(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return analysis, at
}

func TestComplete(t *testing.T) {
	const shopKeys = "debug hosts post tier -unread -mail -apiVersion -slipwayCursor"
	inFile := func(text string) typing { return typing{"a.yaml": text} }
	inChart := func(name, text string) typing { return typing{name: text}.beside(shopChart) }
	underFlux := func(files typing) typing { return files.beside(shopChart, shopUnderFlux) }
	release := func(text string) typing { return underFlux(typing{"cluster/shop.yaml": typedRelease + text}) }
	// A label with a dash before it must not be offered. A dash alone means that nothing may be offered.
	for name, c := range map[string]struct {
		files typing
		want  string
	}{
		"field": {inFile(typedPod + "    imagePull‸\n    image: a\n"), "imagePullPolicy -name -image"},
		"enum":  {inFile(typedPod + "    imagePullPolicy: ‸\n"), "Always IfNotPresent Never -name"},
		"unmarked enum": {
			inFile("kind: Deployment\nspec: {selector: {matchExpressions: [{operator: ‸"),
			"In NotIn",
		},
		"enum of items": {
			inFile("apiVersion: v1\nkind: PersistentVolumeClaim\nspec:\n  accessModes:\n  - ‸"),
			"ReadWriteOnce",
		},
		"boolean":        {inFile(typedPod + "    tty: ‸"), "true false"},
		"comment":        {inFile(typedPod + "    # ‸"), "-"},
		"empty document": {inFile(typedPod + "---\n‸"), "apiVersion kind metadata"},
		"another tool's": {inFile("jobs: {}\n‸"), "-"},
		"kind":           {inFile("apiVersion: apps/v1\nkind: ‸"), "Deployment -Pod"},
		"any kind":       {inFile("kind: ‸"), "Deployment HelmRelease"},
		"apiVersion":     {inFile("apiVersion: ‸\nkind: CronJob"), "batch/v1 -v1"},
		"item of a List": {
			inFile("apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Service\n  spec:\n    type: ‸"),
			"NodePort",
		},
		"item of a PodList": {inFile("apiVersion: v1\nkind: PodList\nitems:\n- spec:\n    ‸"), "containers"},
		"catalog":           {inFile("apiVersion: cert-manager.io/v1\nkind: Certificate\nspec:\n  ‸"), "secretName"},
		"unknown kind":      {inFile(widgetHeader + "spec:\n  ‸"), "-"},
		"CRD": {
			inFile(widgetCRD + "---\n" + widgetHeader + "spec:\n  parts:\n    axle:\n      ‸"),
			"weight",
		},
		"numbers":         {inFile(widgetCRD + "---\n" + widgetHeader + "spec: {code: ‸}"), "301 302"},
		"type in a CRD":   {inFile(strings.Replace(widgetCRD, "type: integer", "type: ‸", 1)), "integer string"},
		"embedded object": {inFile(widgetHeader + "spec:\n  a:\n    apiVersion: v1\n    kind: Pod\n    ‸"), "spec"},
		"reference": {
			inFile(widgetHeader + "spec:\n  a:\n    apiVersion: v1\n    kind: Pod\n    name: a\n    ‸"),
			"-",
		},
		"custom metadata": {inFile("apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  ‸"), "labels name"},
		"kustomization": {
			typing{"kustomization.yaml": "resources: []\npatches:\n- target:\n    ‸"},
			"kind labelSelector",
		},
		"generator": {typing{"kustomization.yaml": "configMapGenerator:\n- behavior: ‸"}, "merge"},
		"Flux Kustomization": {
			typing{"kustomization.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\n" +
				"kind: Kustomization\nspec:\n  ‸"},
			"prune",
		},
		"Chart.yaml": {inChart("shop/Chart.yaml", "apiVersion: v2\nname: shop\n‸"), "appVersion -metadata"},
		"older Kubernetes": {
			inFile(typedPod + "  tolerations: [{operator: ‸}]").beside(linting(`kubernetesVersion: "1.30"`)),
			"Exists -Gt",
		},
		"schemas": {
			inFile(widgetHeader+"spec:\n  ‸").beside(linting("schemas: [.crd.yaml]"), typing{".crd.yaml": widgetCRD}),
			"mode",
		},
		"existing": {
			inFile(widgetHeader+"spec:\n  ‸").beside(linting("existing: [crd.yaml]"), typing{"crd.yaml": widgetCRD}),
			"mode",
		},
		"CRD of a broken build": {typing{
			"kustomization.yaml": "resources: [crd.yaml, a.yaml]\n",
			"crd.yaml":           widgetCRD,
			"a.yaml":             widgetHeader + "spec:\n  code: 301\n  mo‸\n",
		}, "mode -code"},
		"cluster's own CRD":    {twoClusters("  ‸\n", ""), "mode -style"},
		"other cluster's CRD":  {twoClusters("", "  ‸\n"), "style -mode"},
		"own CRD that is lost": {twoClusters("  code: 301\n  mo‸\n", ""), "mode -style"},
		"inline patch": {
			typing{"kustomization.yaml": "patches:\n- patch: |-\n    kind: Pod\n    spec:\n      ‸"},
			"containers -patches",
		},
		"kind of an inline patch": {
			typing{"kustomization.yaml": "patches:\n- patch: |\n    kind: ‸"},
			"Pod -Component",
		},
		"other block": {
			inFile("apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n    apiVersion: v1\n    kind: Pod\n    ‸"),
			"-",
		},
		"CRD of a broken chart": {typing{
			"shop/templates/crd.yaml": widgetCRD,
			"shop/templates/a.yaml":   widgetHeader + "spec:\n{{ if .Values.debug }}\n  mo‸\n",
		}.beside(shopChart), "mode"},

		"template": {
			inChart("shop/templates/a.yaml", typedPod+"    {{- if .Values.debug }}\n    ‸\n    {{- end }}\n"),
			"tty",
		},
		"after .Values.":     {inChart("shop/templates/a.yaml", "a: {{ .Values.‸"), "image unread"},
		"below .Values.":     {inChart("shop/templates/a.yaml", "# {{ $.Values.image.di‸ }}"), "digest -di -image"},
		"values.yaml":        {inChart("shop/values.yaml", "image: {}\nunread: 1\nde‸\n"), shopKeys + " -image"},
		"empty values.yaml":  {inChart("shop/values.yaml", "‸"), shopKeys},
		"only in a template": {inChart("shop/values-prod.yaml", "image:\n  tag: a\n  di‸\n"), "digest -tag"},
		"read whole":         {inChart("shop/values-prod.yaml", "resources:\n  limits:\n    ‸\n"), "cpu"},
		"items":              {inChart("shop/ci/a-values.yaml", "hosts:\n- ‸\n"), "path"},
		"values' enum":       {inChart("shop/ci/a-values.yaml", "tier: ‸\n"), "gold tin"},
		"switch": {typing{
			"shop/templates/a.yaml": "{{ if .Values.quiet }}{{ end }}",
			"shop/ci/a-values.yaml": "quiet: ‸\n",
		}.beside(shopChart), "true false"},
		"subchart":            {inChart("shop/values.yaml", "post:\n  enabled: false\n  ‸\n"), "relay -enabled"},
		"subchart's own file": {inChart("shop/charts/mail/values.yaml", "‸"), "relay -image"},

		"release":               {release("  values:\n    password: a\n    de‸\n"), shopKeys + " -password"},
		"release without any":   {release("  values:\n    ‸\n"), shopKeys},
		"release in flow style": {release("  values: {image: {‸\n"), "digest tag"},
		"release with a fault":  {release("  timeout: [\n  values:\n    image:\n      ‸\n"), "digest tag"},
		"beside the values":     {release("  values: {debug: true}\n  ‸\n"), "valuesFrom -debug"},
		"other release": {
			release("  values: {debug: true}\n---\n" + strings.ReplaceAll(typedRelease, "shop", "absent") +
				"  values:\n    debug: true\n    ‸\n"),
			"-",
		},
		"patch of a release": {underFlux(typing{
			"cluster/kustomization.yaml": "resources: [sync.yaml, shop.yaml]\npatches: [{path: patch.yaml}]\n",
			"cluster/shop.yaml":          typedRelease,
			"cluster/patch.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n" +
				"metadata: {name: shop, namespace: flux-system}\nspec:\n  values:\n    password: a\n    de‸\n",
		}), shopKeys},
		"inline patch of a release": {underFlux(typing{
			"cluster/shop.yaml": typedRelease,
			"cluster/kustomization.yaml": "resources: [sync.yaml, shop.yaml]\npatches:\n- patch: |\n" +
				"    apiVersion: helm.toolkit.fluxcd.io/v2\n    kind: HelmRelease\n" +
				"    metadata: {name: shop, namespace: flux-system}\n" +
				"    spec:\n      values:\n        password: a\n        de‸\n",
		}), shopKeys},
		"values as text": {
			inChart("app.yaml", typedApplication+"      values: |\n        password: a\n        de‸\n"),
			shopKeys,
		},
		"valuesFrom": {underFlux(typing{
			"cluster/kustomization.yaml": "resources: [sync.yaml, shop.yaml]\nconfigMapGenerator:\n" +
				"- {name: given, namespace: flux-system, files: [values.yaml=given.yaml],\n" +
				"   options: {disableNameSuffixHash: true}}\n",
			"cluster/shop.yaml":  typedRelease + "  valuesFrom: [{kind: ConfigMap, name: given}]\n",
			"cluster/given.yaml": "password: a\nde‸\n",
		}), shopKeys},
		"pulled chart": {inFile(`apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1h, url: "https://example.com/charts"}
---
` + strings.Replace(typedRelease, "sourceRef: {kind: Git", "version: 1.0.0, sourceRef: {kind: Helm", 1) +
			"  values:\n    password: a\n    de‸\n").beside(pulledShop()), shopKeys},
		"valuesObject": {
			inChart("app.yaml", typedApplication+"      valuesObject:\n        password: a\n        de‸\n"),
			shopKeys,
		},
		"valueFiles": {typing{
			"app.yaml":  typedApplication + "      valueFiles: [../prod.yaml]\n",
			"prod.yaml": "password: a\nde‸\n",
		}.beside(shopChart), shopKeys},
		"valuesInline": {inChart("kustomization.yaml", "helmGlobals: {chartHome: .}\nhelmCharts:\n"+
			"- name: shop\n  valuesInline:\n    password: a\n    de‸\n"), shopKeys},
		"valuesFile": {typing{
			"kustomization.yaml": "helmGlobals: {chartHome: .}\nhelmCharts: [{name: shop, valuesFile: prod.yaml}]\n",
			"prod.yaml":          "password: a\nde‸\n",
		}.beside(shopChart), shopKeys},
	} {
		t.Run(name, func(t *testing.T) {
			for _, isStale := range []bool{false, true} {
				analysis, at := c.files.analyze(t, isStale)
				var labels []string
				for _, offer := range analysis.Complete(t.Context(), at) {
					labels = append(labels, offer.Label)
				}
				for want := range strings.FieldsSeq(c.want) {
					label, isUnwanted := strings.CutPrefix(want, "-")
					if slices.Contains(labels, label) == isUnwanted || label == "" && labels != nil {
						t.Errorf("with a stale analysis %t: got %v, want %s", isStale, labels, c.want)
						break
					}
				}
			}
		})
	}
}

func TestCompleteKeepsItsSideRun(t *testing.T) {
	const broken = typedRelease + "  values:\n    password: a\n    d"
	_, at := typing{"cluster/shop.yaml": broken + "‸\n"}.beside(shopChart, shopUnderFlux).analyze(t, false)
	project := &Project{Folder: filepath.Dir(filepath.Dir(at.File)), Paths: []string{"."}}
	template := filepath.Join(project.Folder, "shop/templates/new.yaml")
	unsaved := map[string][]byte{}
	// afterTyping returns the labels that are offered, and a unit of the side run.
	afterTyping := func(more string) (labels []string, built *unit.Unit) {
		at.Text = []byte(broken + more + "\n")
		unsaved[at.File] = at.Text
		workspace, err := project.Workspace(unsaved)
		if err != nil {
			t.Fatal(err)
		}
		analysis, err := workspace.Analyze(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		for _, offer := range analysis.Complete(cancelled, at) {
			labels = append(labels, offer.Label)
		}
		runs := project.sideRuns.latest
		return labels, runs[len(runs)-1].result().Units[0]
	}
	_, before := afterTyping("")
	if labels, after := afterTyping("eb"); after != before || !slices.Contains(labels, "debug") {
		t.Errorf("built again: %t; got %v", after != before, labels)
	}
	if err := os.WriteFile(template, []byte("# {{ .Values.saved }}\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if labels, _ := afterTyping("ebu"); !slices.Contains(labels, "saved") {
		t.Errorf("after a change on the disk, got %v", labels)
	}
	unsaved[template] = []byte("# {{ .Values.unsaved }}\n")
	if labels, _ := afterTyping("ebu"); !slices.Contains(labels, "unsaved") {
		t.Errorf("after an edit of another file, got %v", labels)
	}
}

func TestAcceptedCompletion(t *testing.T) {
	const claim = `{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": `
	for _, c := range []struct{ above, line, label, want string }{
		{typedPod, "    imagePull‸", "imagePullPolicy", "    imagePullPolicy: "},
		{typedPod, "    ima‸ge: a", "imagePullPolicy", "    imagePullPolicy: a"},
		{typedPod, "    imagePullPolicy:‸", "Never", "    imagePullPolicy: Never"},
		{typedPod, "    imagePullPolicy: 'N‸' # 🚢", "Never", "    imagePullPolicy: 'Never' # 🚢"},
		{typedPod + "    env:\n", "      ‸", "name", "      - name: "},
		{widgetCRD + "---\n" + widgetHeader, "spec: {mode: ‸}", "on", `spec: {mode: "on"}`},
		{claim + "\n", ` {"vol‸"}}`, "volumeMode", ` {"volumeMode": }}`},
		{claim + "\n", ` {"vol‸`, "volumeMode", ` {"volumeMode": `},
		{claim + "\n", ` {"volumeMode": ‸}}`, "Block", ` {"volumeMode": "Block"}}`},
	} {
		analysis, at := typing{"a.yaml": c.above + c.line}.analyze(t, false)
		offers := analysis.Complete(t.Context(), at)
		i := slices.IndexFunc(offers, func(offer assist.Completion) bool { return offer.Label == c.label })
		if i < 0 {
			t.Errorf("%q: %s is not offered", c.line, c.label)
			continue
		}
		line := []rune(strings.Replace(c.line, "‸", "", 1))
		edit := offers[i].Edit
		if got := string(line[:edit.Start.Column-1]) + edit.Text + string(line[edit.End.Column-1:]); got != c.want {
			t.Errorf("%q: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestHover(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{
			"a.yaml", strings.Replace(typedPod, "containers", "con‸tainers", 1),
			"containers\ntype: []Container\nrequired: yes\npatch strategy: merge\nmerge key: name",
		},
		{
			"a.yaml", typedPod + "    ports: [{protocol: T‸CP}]",
			"protocol\ntype: string\nrequired: no\ndefault: \"TCP\"\nvalues: SCTP, TCP, UDP",
		},
		{
			"a.yaml", widgetCRD + "---\n" + widgetHeader + "spec:\n  mo‸de",
			"mode\ntype: string\nrequired: yes\ndefault: \"Fast\"\nvalues: Fast, on\n\nHow it turns.",
		},
		{"a.yaml", typedPod + "    col‸our: red", ""},
		{"a.yaml", "apiVersion: v1\nkind: Secret\nstringData: {key: hun‸ter2}", ""},
		{
			"shop/ci/a-values.yaml", "ti‸er: tin",
			"tier\ntype: any\nrequired: no\nvalues: gold, tin\n\nWhat is paid for.",
		},
		{"shop/ci/a-values.yaml", "de‸bug: true", "debug\ntype: boolean\nrequired: no\ndefault: false"},
		{"shop/ci/a-values.yaml", "pass‸word: a", "password\ntype: string\nrequired: no"},
		{"shop/templates/a.yaml", "# {{ .Values.im‸age.tag }}", "image\ntype: object\nrequired: no"},
	} {
		analysis, at := typing{c.file: c.text}.beside(shopChart).analyze(t, false)
		got := ""
		if hover := analysis.Hover(t.Context(), at); hover != nil {
			got = hover.Text
		}
		if got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}
