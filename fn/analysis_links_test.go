package fn

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// underlined returns a range's file and line, and the text within it.
func underlined(a *Analysis, at finding.FileRange) string {
	file, _ := filepath.Rel(a.RealPath("."), a.RealPath(at.File))
	if at.Start.Line == 0 {
		return file
	}
	line := []rune(strings.Split(string(a.Text(at.File)), "\n")[at.Start.Line-1])
	return fmt.Sprintf("%s:%d %s", file, at.Start.Line, string(line[at.Start.Column-1:at.End.Column-1]))
}

// wantLinks compares the underlined text of the first error, and then that of each of its links.
func wantLinks(t *testing.T, a *Analysis, want ...string) {
	t.Helper()
	isError := func(f finding.Settled) bool { return f.Severity == finding.Error }
	f := a.Report.Findings[slices.IndexFunc(a.Report.Findings, isError)]
	start := yamlnode.Position{Line: f.Line, Column: f.Column}
	own := finding.FileRange{File: f.File, Range: finding.Range{Start: start, End: f.Display.End}}
	got := []string{underlined(a, own)}
	if f.Display.First != nil {
		got = append(got, "first → "+underlined(a, *f.Display.First))
	}
	for _, link := range f.Display.Way {
		got = append(got, link.Note+" → "+underlined(a, link.FileRange))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestAFindingLeadsToWhatBuildsItsObject(t *testing.T) {
	const podWithInclude = soundPod + "    {{ include \"policy\" . }}\n"
	for name, c := range map[string]struct {
		tree map[string]string
		want []string
	}{
		"a key": {map[string]string{"a.yaml": mapHead + "date: {}\n"}, []string{"a.yaml:4 date"}},
		"a Secret": {map[string]string{
			"a.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {é: YQ==}\n",
		}, []string{"a.yaml:4 é: YQ=="}},
		"overlays": {map[string]string{
			"base/kustomization.yaml": "resources: [pod.yaml]\n",
			"base/pod.yaml":           faultyPod,
			"dev/kustomization.yaml":  "resources: [../base]\n",
			"prod/kustomization.yaml": "resources: [../base]\n",
		}, []string{
			"base/pod.yaml:8 imagePullPolicy: Seldom",
			"listed at base/kustomization.yaml:1 → base/kustomization.yaml:1 pod.yaml",
			"as built by dev/kustomization.yaml → dev/kustomization.yaml:1 ../base",
			"also as built by prod/kustomization.yaml → prod/kustomization.yaml",
		}},
		"a component's patch": {map[string]string{
			"kustomization.yaml":      "namespace: shop\nresources: [shop]\n",
			"shop/kustomization.yaml": "resources: [pod.yaml]\ncomponents: [../part]\n",
			"shop/pod.yaml":           soundPod,
			"part/kustomization.yaml": "kind: Component\npatches:\n- path: patch.yaml\n",
			"part/patch.yaml":         faultyPod,
		}, []string{
			"part/patch.yaml:8 imagePullPolicy: Seldom",
			"listed at part/kustomization.yaml:3 → part/kustomization.yaml:3 path",
			"listed at shop/kustomization.yaml:2 → shop/kustomization.yaml:2 ../part",
			"as built by kustomization.yaml → kustomization.yaml:2 shop",
		}},
		"a key twice": {
			map[string]string{"a.yaml": mapHead + "data:\n  a: b\n  a: c\n"},
			[]string{"a.yaml:6 a: c", "first → a.yaml:5 a"},
		},
		"an include": {shopChartWith("policy: Seldom # why\n", podWithInclude, map[string]string{
			"chart/templates/_a.tpl": "{{ define \"policy\" -}}\nimagePullPolicy: {{ .Values.policy }}\n{{- end }}",
		}), []string{
			"chart/values.yaml:1 policy: Seldom",
			"it is written by chart/templates/_a.tpl:2 → chart/templates/_a.tpl:2 imagePullPolicy",
			`included by chart/templates/pod.yaml:8 → chart/templates/pod.yaml:8 include "policy" .`,
			"as rendered in the unit chart → chart/Chart.yaml",
		}},
		"a variable": {map[string]string{
			"cluster/app.yaml": strings.Replace(deploying("app", "./app"), "prune:",
				"targetNamespace: a, postBuild: {substitute: {policy: Seldom}}, prune:", 1),
			"app/pod.yaml": soundPod + "    imagePullPolicy: ${policy}\n",
		}, []string{
			"cluster/app.yaml:4 policy: Seldom",
			"it fills in ${policy} at app/pod.yaml:8 → app/pod.yaml:8 imagePullPolicy",
			"deployed by Kustomization flux-system/app → cluster/app.yaml:1 apiVersion",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			wantLinks(t, analysed(t, inTree(t, c.tree)), c.want...)
		})
	}
}

func TestADuplicateLeadsToTheFirst(t *testing.T) {
	const template = mapHead + "data:\n  a: b\n  {{ if true }}\n  a: c\n  {{ end }}"
	a := analysed(t, inTree(t, shopChartWith("", template, map[string]string{
		"a.yaml": "# the first\n" + soundPod,
		"b.yaml": soundPod,
	})))
	for rule, want := range map[string]string{
		"ref/duplicate-object": "a.yaml:4 name",
		"yaml/duplicate-key":   "chart/templates/pod.yaml:5 a",
	} {
		first := a.Report.Findings[indexOfRule(t, a, rule)].Display.First
		if first == nil || underlined(a, *first) != want {
			t.Errorf("%s leads to %v, want %s", rule, first, want)
		}
	}
}

func runHere(t *testing.T, script string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), "sh", "-ec", script).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestANoteInAnArchiveLeadsToAFile(t *testing.T) {
	w := inTree(t, shopChartWith("policy: Never\n", policyPod, map[string]string{
		"outer/Chart.yaml": "apiVersion: v2\nname: outer\nversion: 1.0.0\n" +
			"dependencies:\n- {name: shop, version: 1.0.0}\n",
		"outer/values.yaml": "shop: {policy: Seldom}\n",
	}))
	runHere(t, "mkdir outer/charts; tar czf outer/charts/shop-1.0.0.tgz chart; rm -r chart")
	wantLinks(t, analysed(t, w),
		"outer/values.yaml:1 policy: Seldom",
		"it is written by outer/charts/shop-1.0.0.tgz/templates/pod.yaml:8 → outer/values.yaml:1 policy: Seldom",
		"as rendered in the unit outer → outer/Chart.yaml",
	)
}

func TestANoteAtAnotherRefLeadsToAFile(t *testing.T) {
	inTree(t, shopChartWith("policy: Never\n", policyPod, map[string]string{
		"a.yaml": strings.Replace(shopRelease, "name: flux-system", "name: old", 1) + "  values: {policy: Seldom}\n",
		"source.yaml": "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n" +
			"metadata: {name: old, namespace: default}\n" +
			"spec: {interval: 1h, url: 'https://git.example.com/shop', ref: {tag: v1}}\n",
	}))
	runHere(t, `git init -q; git remote add origin https://git.example.com/shop; git add .
		git -c user.name=a -c user.email=a@example.com commit -qm one; git tag v1; rm -r chart`)
	wantLinks(t, analysed(t, NewWorkspace(&Config{}, Request{Paths: []string{"."}})),
		"a.yaml:7 policy: Seldom",
		"it is written by chart/templates/pod.yaml:8 in repository https://git.example.com/shop at v1 → a.yaml:6 chart",
		"deployed by HelmRelease default/shop → a.yaml:1 apiVersion",
	)
}
