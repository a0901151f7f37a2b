package bootstrap

import (
	"slices"
	"strings"
	"testing"
)

func TestWhatBootstrapFilesCreate(t *testing.T) {
	const (
		helmfile  = "repositories:\n- name: vendor\nreleases:\n- name: tls\n  chart: jetstack/cert-manager\n"
		script    = "# helm install old\nhelm upgrade \\\n  --install mesh-base -n mesh\nkubectl wait secret/late\n"
		task      = "cmds:\n- kubectl -n shop create secret generic login\n"
		terraform = "resource \"helm_release\" \"a\" {\n  chart = \"keda\"\n}\noutput \"longhorn\" {\n}\n"
		template  = "kind: Secret\nmetadata:\n  name: site\nstringData:\n  other: {{ value }}\n"
	)
	for _, c := range []struct {
		path, text, kind, name string
		want                   bool
	}{
		{"helmfile.yaml.gotmpl", helmfile, "HelmRelease", "tls", true},
		{"start/helmfile.d/00.yaml", helmfile, "HelmRelease", "cert-manager", true},
		{"helmfile.yaml", helmfile, "HelmRelease", "vendor", false},
		{"values.yaml", helmfile, "HelmRelease", "tls", false},
		{"up.sh", script, "HelmRelease", "mesh-base", true},
		{"Makefile", script, "Namespace", "mesh", true},
		{"up.sh", script, "HelmRelease", "base", false},
		{"up.sh", script, "HelmRelease", "old", false},
		{"up.sh", script, "Secret", "late", false},
		{"README.md", script, "HelmRelease", "mesh-base", false},
		{".taskfiles/start.yaml", task, "Secret", "login", true},
		{"Taskfile.yml", task, "ConfigMap", "login", false},
		{"main.tf", terraform, "HelmRelease", "keda", true},
		{"main.tf", terraform, "HelmRelease", "longhorn", false},
		{"bootstrap/all.yaml.j2", template, "Secret", "site", true},
		{"bootstrap/all.yaml.j2", template, "Secret", "other", false},
		{"apps/all.yaml.j2", template, "Secret", "site", false},
	} {
		creates := func(s step) bool { return s.creates(c.kind, c.name) }
		got := stepPattern(c.path) != nil && slices.ContainsFunc(stepsIn(c.path, []byte(c.text)), creates)
		if got != c.want {
			t.Errorf("%s creates %s %s: %t, want %t", c.path, c.kind, c.name, got, c.want)
		}
	}
}

// FuzzStepsIn checks that each word of a step is taken from the file, in any type of bootstrap file.
func FuzzStepsIn(f *testing.F) {
	f.Add("helm upgrade --install cilium \\\n  -n kube-system\nkubectl create ns shop\n")
	f.Add("releases:\n- name: a\nresource \"helm_release\" \"b\" {\n}\nkind: Secret\nmetadata:\n  name: c\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range []string{"helmfile.yaml", "setup.sh", "main.tf", "bootstrap.yaml.j2"} {
			for _, word := range slices.Concat(stepsIn(path, []byte(text))...) {
				if word == "" || !strings.Contains(strings.ToLower(text), word) {
					t.Fatalf("%q as %s has the word %q", text, path, word)
				}
			}
		}
	})
}
