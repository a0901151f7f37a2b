package argocd

import (
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func TestRewriteActions(t *testing.T) {
	const name, size = "${clusters[any].name}", "${clusters[any].metadata.labels.size}"
	parameters := yamlnode.FromValue(map[string]any{
		"name":     name,
		"values":   map[string]any{"tier": "gold", "folder": "sites/" + name},
		"metadata": map[string]any{"labels": map[string]any{"stage": "prod"}, otherKeys: unknown("any", "metadata")},
	})
	for template, want := range map[string]string{
		`a/{{ .values.folder }}`:                         "",
		`{{ .values.tier | upper }}`:                     "",
		`{{ index .metadata.labels "stage" | upper }}`:   "",
		`{{ if eq .metadata.labels.stage "x" }}a{{end}}`: "",
		`{{/* .name is unknown */}}`:                     "",
		`{{ dig "values" "tier" "none" . }}`:             "",
		`{{ dig "wave" 0 .values }}`:                     "",
		`{{ .nmae }}`:                                    "",

		`a-{{- .name | upper -}}-b`:               `a-{{- "` + name + `" -}}-b`,
		`{{ printf "%s" $.name }}`:                `{{ "` + name + `" }}`,
		`{{.metadata.labels.size}}`:               `{{"` + size + `"}}`,
		`{{ index .metadata.labels "size" }}`:     `{{ "` + size + `" }}`,
		`{{ index . "metadata" "labels" "size"}}`: `{{ "` + size + `"}}`,
		`{{ dig "name" "none" . | upper }}`:       `{{ "` + name + `" }}`,

		`a/{{ if .metadata.labels.size }}b{{ end }}`:                  `a/` + size,
		`a/{{ if .values.tier }}b{{ else if .name }}c{{ end }}`:       `a/` + name,
		`{{ .values.tier }}/{{ $n := .name }}{{ $n }}`:                `{{ .values.tier }}/` + name,
		"a: 1\n{{ range $key, $_ := .metadata.labels }}b: 2{{ end }}": "${clusters[any].metadata.labels}",
	} {
		if want == "" {
			want = template
		}
		if got := rewriteActions(template, parameters); got != want {
			t.Errorf("%q became %q, want %q", template, got, want)
		}
	}
}

// applicationset/generators/cluster.go: getClusterParameters.
// Labels are a map of strings, in which a missing key gives "".
func TestMissingLabelIsEmpty(t *testing.T) {
	labels := map[string]any{"stage": "prod"}
	parameters := yamlnode.FromValue(map[string]any{"metadata": map[string]any{"labels": labels}})
	for template, want := range map[string]string{
		`{{ index .metadata.labels "size" | lower }}`: `{{ print "" | lower }}`,
		"{{ index .metadata.labels `size` | lower }}": `{{ print "" | lower }}`,
		"{{ index .metadata.labels `stage` }}":        "{{ index .metadata.labels `stage` }}",
	} {
		if got := rewriteActions(template, parameters); got != want {
			t.Errorf("%q became %q, want %q", template, got, want)
		}
	}
}

// FuzzRewriteActions checks that a template changes only if it gains a placeholder.
func FuzzRewriteActions(f *testing.F) {
	f.Add(`a-{{- .name | upper -}}-{{ .tier }}`)
	f.Add(`{{ $t := .tier }}/{{ if index . "name" }}b{{ end }}`)
	f.Add("{{/* .name */}}\n{{ dig \"a\" 0 . }}{{")
	known := yamlnode.FromValue(map[string]any{"name": "edge", "tier": "gold"})
	stub := yamlnode.FromValue(map[string]any{"name": unknown("any", "name"), "tier": "gold"})
	f.Fuzz(func(t *testing.T, template string) {
		if got := rewriteActions(template, known); got != template {
			t.Errorf("with known parameters, %q became %q", template, got)
		}
		if got := rewriteActions(template, stub); got != template && !hasUnknown(got) {
			t.Errorf("%q became %q, which has no placeholder", template, got)
		}
	})
}
