package helmfile

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestReleases(t *testing.T) {
	const two = "releases:\n- name: a\n  chart: ./a\n  values:\n  - a.yaml\n- name: b\n  chart: ./b\n" +
		"repositories:\n- name: c\n"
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

// FuzzReleases checks that each release is reported on a dash or a key of the text, in order.
func FuzzReleases(f *testing.F) {
	f.Add("releases:\n- name: a\n  needs:\n  - b\n- name: b\n")
	f.Add("bases:\r\n- a.yaml\r\n---\r\nreleases:\r\n  - name: a\r\n")
	f.Add("helmfiles:\n- apps/*.yaml\nreleases: [{name: a}]")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Count(text, "\r") != strings.Count(text, "\r\n") {
			return // a lone carriage return starts a line too
		}
		source, err := yamltext.NewSource("helmfile.yaml", []byte(text))
		if err != nil {
			return
		}
		start := regexp.MustCompile(`^( *-|releases:|helmfiles:|bases:)`)
		lines := strings.Split(string(source.Text), "\n")
		previous := 0
		for _, span := range Releases(source) {
			if span.Line <= previous || span.Line > len(lines) || !start.MatchString(lines[span.Line-1]) {
				t.Fatalf("%q has a release on line %d, after one on line %d", text, span.Line, previous)
			}
			previous = span.Line
		}
	})
}
