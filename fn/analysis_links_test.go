package fn

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// underlined gives a location's file, and the text of its range.
func underlined(a *Analysis, at finding.Location) string {
	file, _ := filepath.Rel(a.RealPath("."), a.RealPath(at.File))
	if at.Start.Line == 0 {
		return file
	}
	line := []rune(strings.Split(string(a.Text(at.File)), "\n")[at.Start.Line-1])
	return fmt.Sprintf("%s:%d %s", file, at.Start.Line, string(line[at.Start.Column-1:at.End.Column-1]))
}

func TestAFindingLeadsToWhatBuildsItsObject(t *testing.T) {
	for name, c := range map[string]struct {
		tree map[string]string
		// want has the finding's own text, and then each link.
		want []string
	}{
		"a key":    {map[string]string{"a.yaml": mapHead + "date: {}\n"}, []string{"a.yaml:4 date"}},
		"a Secret": {map[string]string{"a.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {é: YQ==}\n"}, []string{"a.yaml:4 é: YQ=="}},
		"overlays": {map[string]string{
			"base/kustomization.yaml": "resources: [pod.yaml]\n",
			"base/pod.yaml":           faultyPod,
			"dev/kustomization.yaml":  "resources: [../base]\n",
			"prod/kustomization.yaml": "resources: [../base]\n",
		}, []string{
			"base/pod.yaml:8 imagePullPolicy: Seldom",
			"as built by dev/kustomization.yaml → dev/kustomization.yaml",
			"also as built by prod/kustomization.yaml → prod/kustomization.yaml",
		}},
		"an include": {shopChartWith("policy: Seldom # why\n", soundPod+"    {{ include \"policy\" . }}\n", map[string]string{
			"chart/templates/_a.tpl": "{{ define \"policy\" -}}\nimagePullPolicy: {{ .Values.policy }}\n{{- end }}",
		}), []string{
			"chart/values.yaml:1 policy: Seldom",
			"it is written by chart/templates/_a.tpl:2 → chart/templates/_a.tpl:2 .Values.policy",
			`included by chart/templates/pod.yaml:8 → chart/templates/pod.yaml:8 include "policy" .`,
			"as rendered in the unit chart → chart/Chart.yaml",
		}},
		"a variable": {map[string]string{
			"cluster/app.yaml": strings.Replace(deploying("app", "./app"), "prune:", "postBuild: {substitute: {policy: Seldom}}, prune:", 1),
			"app/pod.yaml":     soundPod + "    imagePullPolicy: ${policy}\n",
		}, []string{
			"cluster/app.yaml:4 policy: Seldom",
			"it fills in ${policy} at app/pod.yaml:8 → app/pod.yaml:8 imagePullPolicy",
			"deployed by Kustomization flux-system/app → cluster/app.yaml:1 apiVersion",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			a := analysed(t, inTree(t, c.tree))
			f := a.Report.Findings[0]
			own := finding.Location{File: f.File}
			own.Start.Line, own.Start.Column, own.End = f.Line, f.Column, f.Display.End
			got := []string{underlined(a, own)}
			for _, link := range f.Display.Way {
				got = append(got, link.Note+" → "+underlined(a, link.Location))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got\n%s", strings.Join(got, "\n"))
			}
		})
	}
}
