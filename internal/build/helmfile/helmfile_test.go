package helmfile

import (
	"slices"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestReleases(t *testing.T) {
	const two = "releases:\n- name: a\n  chart: ./a\n  values:\n  - a.yaml\n- name: b\n  chart: ./b\nrepositories:\n- name: c\n"
	for _, c := range []struct {
		path, text string
		lines      []int
	}{
		{"helmfile.yaml", two, []int{2, 6}},
		{"any-name.yaml", two, []int{2, 6}},
		{"helmfile.yaml", "bases:\r\n- a.yaml\r\n---\r\nreleases:\r\n  - name: a\r\n", []int{5}},
		{"helmfile.yaml.gotmpl", "releases:\n{{ range .Values.apps }}\n  - name: {{ . }}\n{{ end }}\n", []int{3}},
		{"helmfile.d/apps.yml", "releases: [{name: a}]\n", []int{1}},
		{"all.yaml", "helmfiles:\n- apps/*.yaml\n", []int{1}},
		{"helmfile.yaml", "bases:\n- releases.yaml\n", []int{1}},
		{"helmfile.yaml", "releases: []\n", nil},
		{"helmfile.d/environments.yaml", "environments:\n  prod: {}\n", nil},
		{"changes.yaml", "releases:\n- version: 1\nchart: bar\n", nil},
		{"skaffold.yaml", "helm:\n  releases:\n  - chart: a\n", nil},
	} {
		var lines []int
		for _, span := range Releases(yamltext.NewText(c.path, []byte(c.text))) {
			lines = append(lines, span.Line)
		}
		if !slices.Equal(lines, c.lines) {
			t.Errorf("%s has releases on lines %v, want %v:\n%s", c.path, lines, c.lines, c.text)
		}
	}
}
