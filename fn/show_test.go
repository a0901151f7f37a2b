package fn

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/lint/report"
)

// releaseOf returns a HelmRelease that is named after its chart's folder.
func releaseOf(chart, more string) string {
	spec := "spec:\n  interval: 1h\n  chart: {spec: {chart: " + chart + ", " + bootstrapSource + "}}\n  " + more
	return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", chart+", namespace: mail", spec)
}

func chartNamed(name string) string { return "{apiVersion: v2, name: " + name + ", version: 1.0.0}" }

const (
	hasOvens   = `.Capabilities.APIVersions.Has "kilns.example.com/v1"`
	rawObjects = "{{ range .Values.objects }}\n---\n{{ toYaml . }}\n{{ end }}"
)

// linkedCharts adds charts to the fleet that make deployers, values, CRDs and secrets for other units.
var linkedCharts = map[string][]string{
	"cluster/releases.yaml": {
		releaseOf("crds", "") + releaseOf("needs-crd", "") + releaseOf("settings", "") + releaseOf("apps", "") +
			releaseOf("vault", "values: {word: plum-tree, other: pear-tree}"),
		releaseOf("needs-crd", "") + releaseOf("apps", ""),
		releaseOf("raw", "values: {objects: [{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, "+
			"metadata: {name: loose}, spec: {path: loose, "+bootstrapSource+"}}]}"),
	},
	"crds/Chart.yaml":         {chartNamed("crds")},
	"crds/templates/crd.yaml": {strings.ReplaceAll(ovenCRD("integer"), "example.com", "kilns.example.com"), ""},
	"needs-crd/Chart.yaml":    {chartNamed("needs-crd")},
	"needs-crd/templates/a.yaml": {
		`{{ define "has" }}{{ ` + hasOvens + ` }}{{ end }}` +
			`{{ if ne (include "has" .) "true" }}{{ fail "no ovens" }}{{ end }}` +
			"\n" + configMap("needs-crd", "a: b"),
		configMap("needs-crd", "ovens: '{{ "+hasOvens+" }}'"),
	},
	"settings/Chart.yaml":       {chartNamed("settings")},
	"settings/templates/a.yaml": {configMap("made", "values.yaml: 'size: 7'"), `{{ fail "no" }}`},
	"apps/Chart.yaml":           {chartNamed("apps")},
	"apps/templates/a.yaml": {
		releaseOf("late", "valuesFrom: [{kind: ConfigMap, name: made}]"),
		argoApp("shop/test", ""),
		"",
	},
	"late/Chart.yaml":       {chartNamed("late")},
	"late/templates/a.yaml": {configMap("late", "size: '{{ .Values.size }}', ovens: '{{ "+hasOvens+" }}'")},
	"vault/Chart.yaml":      {chartNamed("vault")},
	"vault/templates/a.yaml": {
		object("v1", "Secret", "vault", "stringData: {a: {{ .Values.word }} }"),
		`{{ fail "no" }}`,
		"",
	},
	"raw/Chart.yaml":       {chartNamed("raw")},
	"raw/templates/a.yaml": {rawObjects},
	"inflated/kustomization.yaml": {
		"helmGlobals: {chartHome: ..}\nhelmCharts: [{name: spare, releaseName: a}]",
		"helmGlobals: {chartHome: ..}\nhelmCharts: [{name: apps, releaseName: a}]",
	},
	"spare/Chart.yaml":       {chartNamed("spare")},
	"spare/templates/a.yaml": {object("v1", "ServiceAccount", "spare", "")},
}

func linkedFleet() map[string]string {
	texts := soundFleet()
	for path, states := range linkedCharts {
		texts[path] = states[0]
	}
	return texts
}

// shownText returns the shown objects, followed by the report.
func shownText(t *testing.T, w *Workspace) (objects, findings string) {
	t.Helper()
	found, text, err := w.Show(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := report.Write(&out, found, report.Options{Format: "json"}); err != nil {
		t.Fatal(err)
	}
	return string(text), out.String()
}

func TestAChosenUnitIsShownAsInTheWhole(t *testing.T) {
	states := maps.Clone(fleet)
	maps.Copy(states, linkedCharts)
	paths := slices.Sorted(maps.Keys(states))
	outputs := map[string]bool{}
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 5))
		texts := linkedFleet()
		for range min(seed, 12) {
			path := paths[random.IntN(len(paths))]
			if texts[path] = states[path][random.IntN(len(states[path]))]; texts[path] == "" {
				delete(texts, path)
			}
		}
		t.Chdir(writeTree(t, texts))
		whole, findings := shownText(t, fleetWorkspace(Request{}))
		outputs[whole] = true
		if _, got := shownText(t, fleetWorkspace(Request{Units: []string{"*"}})); got != findings {
			t.Errorf("seed %d: all units, when chosen, give\n%s\nand the whole\n%s", seed, got, findings)
		}
		names, err := fleetWorkspace(Request{}).Units(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var parts strings.Builder
		for _, name := range names {
			part, _ := shownText(t, fleetWorkspace(Request{Units: []string{name}}))
			parts.WriteString(part)
		}
		if parts.String() != whole {
			t.Fatalf("seed %d: the units, one by one, give\n%s\nand the whole\n%s", seed, &parts, whole)
		}
	}
	if len(outputs) < 15 {
		t.Errorf("the edits give only %d outputs", len(outputs))
	}
}

func TestChoosingAUnitRendersOnlyTheChartsThatItNeeds(t *testing.T) {
	texts := linkedFleet()
	delete(texts, "apps/templates/a.yaml") // a chart that makes deployers is always needed
	t.Chdir(writeTree(t, texts))
	listing := fleetWorkspace(Request{})
	if _, err := listing.Units(t.Context()); err != nil || listing.memo.Runs("chart") > 0 {
		t.Errorf("listing takes %d renderings, and gives %v", listing.memo.Runs("chart"), err)
	}
	for _, c := range []struct {
		unit, want string
		renders    int
	}{
		{"*HelmRelease mail/mail", "replicas: 2", 1},
		{"*Application app", "replicas: 3", 1},
		{"inflated", "name: spare", 1},
		{"shop/test", "name: web", 0},
		{"*Kustomization flux-system/shop", "replicas: 3", 0},
		{"*Kustomization flux-system/mail", "size: 2", 0},
		{"*Kustomization flux-system/flux-system", "other: pear-tree\n    word: \"***\"", 1},
		{"*HelmRelease mail/needs-crd", "name: needs-crd", 3}, // it fails, and is tried again with the chart of CRDs
	} {
		w := fleetWorkspace(Request{Units: []string{c.unit}})
		objects, _ := shownText(t, w)
		if renders := w.memo.Runs("chart"); renders != c.renders || !strings.Contains(objects, c.want) {
			t.Errorf("%s takes %d renderings, want %d, and gives\n%s", c.unit, renders, c.renders, objects)
		}
	}
}
