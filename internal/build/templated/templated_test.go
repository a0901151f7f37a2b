package templated

import (
	"regexp"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestSignOf(t *testing.T) {
	const alert = "spec:\n  groups:\n  - rules:\n    - annotations:\n        "
	const container = "spec:\n  containers:\n  - name: a\n    "
	for _, c := range []struct {
		path, kind, rest string
		want             Sign
	}{
		{"a.yaml", "PrometheusRule", alert + "summary: {{ $labels.instance }} is down", ForgottenQuotes},
		{"a.yaml", "PrometheusRule", alert + "summary: {{ $value }}", ForgottenQuotes},
		{"a.yaml", "PrometheusRule", alert + "summary:\n          {{ $labels.job }} is down", ForgottenQuotes},
		{"a.yaml", "PrometheusRule", alert + "summary: {{ if gt $value 1.0 }}many{{ end }}", ForgottenQuotes},
		{
			"a.yaml", "PrometheusRule",
			alert + "a: {{ .Labels.job }}\n        b: |\n          {{ range . }}{{ end }}", ForgottenQuotes,
		},
		{
			"a.yaml", "PrometheusRule",
			"spec: {groups: [{rules: [{annotations: {a: {{ $value }} up}}]}]}", ForgottenQuotes,
		},
		{"a.yaml", "PrometheusRule", alert + "summary: {{ humanize .Value }} errors", ForgottenQuotes},
		{"a.yaml", "PrometheusRule", alert + "summary:\n          {{ .Value }} errors", ForgottenQuotes},
		{
			"a.yaml", "PrometheusRule",
			alert + `summary: {{ with query "up" }}{{ . | first | value }}{{ end }}`, ForgottenQuotes,
		},
		{"templates/a.yaml", "PrometheusRule", alert + "summary: {{ $labels.instance }} is down", ForgottenQuotes},
		{
			"a.yaml", "ApplicationSet",
			"spec:\n  template:\n    metadata:\n      name: {{path.basename}}", ForgottenQuotes,
		},
		{
			"a.yaml", "ExternalSecret",
			"spec:\n  target:\n    template:\n      data:\n        a: {{ .token }}", ForgottenQuotes,
		},
		{"a.yaml", "HelmRelease", "spec:\n  values:\n    host: {{ .Release.Name }}-db", ForgottenQuotes},
		{"a.yaml", "Workflow", "spec:\n  args:\n  - {{inputs.parameters.text}}", ForgottenQuotes},
		{"a.yaml", "ClusterPolicy", "spec:\n  key: {{ request.object.kind }}", ForgottenQuotes},

		{"a.yaml", "ConfigMap", "data:\n  legend: {{ pod }}", Unclear},
		{"a.yaml", "ConfigMap", "data:\n  a: {{ .Value }}", Unclear},
		{"a.yaml", "PrometheusRule", alert + "summary: {{ query }}", Unclear},
		{"a.yaml", "Pod", container + "args:\n    - {{ .Name }}", Unclear},
		{"a.yaml", "PrometheusRule", "spec:\n  groups:\n  - interval: {{ interval }}", Unclear},
		{"a.yaml", "ExternalSecret", "spec:\n  target:\n    template:\n      type: {{ secret_type }}", Unclear},

		{"roles/a/files/a.yaml", "ConfigMap", "data:\n  host: {{ host }}", Template},
		{"a.tmpl.yaml", "ApplicationSet", "spec:\n  template:\n    spec:\n      project: {{ project }}", Template},
		{"a.yaml", "ConfigMap", "data:\n  host: {{ host | default('db') }}", Template},
		{"a.yaml", "ConfigMap", "data:\n  host: {{ .Values.host }}", Template},
		{"a.yaml", "ConfigMap", "data:\n{{- range $key, $value := .Env }}\n  {{ $key }}: {{ $value }}", Template},
		{"a.yaml", "Pod", container + "image: {{ image }}", Template},
		{"a.yaml", "Pod", container + "image: \"{{ image }}\"\n    args:\n    - {{ flag }}", Template},
		{"a.yaml", "Pod", container + "args: [a]\n    image: {{ image }}", Template},
		{"a.yaml", "PrometheusRule", "{% raw %}\n" + alert + "summary: {{ $labels.instance }} is down", Template},
		{"a.yaml", "Widget", "  namespace: {{ team }}", Template},
		{"a.yaml", "Widget", "  namespace: team-{{ team }}", Template},

		{"a.yaml", "PrometheusRule", alert + "summary: '{{ $labels.instance }} is down'", None},
		{"a.yaml", "ConfigMap", "data:\n  a: |\n    {{ if . }}\n b: c", None},
	} {
		text := "apiVersion: v1\nkind: " + c.kind + "\nmetadata:\n  name: a\n" + c.rest + "\n"
		if got := SignOf(yamltext.NewText(c.path, []byte(text)).Documents()[0].Parse()); got != c.want {
			t.Errorf("%s has sign %d, want %d:\n%s", c.path, got, c.want, text)
		}
	}
}

// FuzzSignOf checks that no text is taken for a template unless it has an opening delimiter.
func FuzzSignOf(f *testing.F) {
	f.Add("kind: Pod\nmetadata:\n  name: a\nspec:\n  image: {{ image }}\n")
	f.Add("{% if a %}\nkind: ConfigMap\ndata: {a: '{{ b | default(1) }}'}\n{% endif %}")
	f.Add("kind: Pod\nspec: {a: [b}\n---\na: '{ {'")
	f.Fuzz(func(t *testing.T, text string) {
		source, err := yamltext.NewSource("roles/a.yaml", []byte(text))
		if err != nil {
			return
		}
		// A backslash may start an escape for a brace.
		mayHaveAction := regexp.MustCompile(`\{[{%#]|\\`).Match(source.Text)
		for _, document := range source.Documents() {
			if sign := SignOf(document.Parse()); sign != None && !mayHaveAction {
				t.Fatalf("%q has sign %d", text, sign)
			}
		}
	})
}
