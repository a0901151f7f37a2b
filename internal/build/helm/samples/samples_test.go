package samples

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

type testChart struct{ values, template, schema, ci string }

func (c testChart) samples(t *testing.T) *Set {
	t.Helper()
	folder := t.TempDir()
	if err := os.Mkdir(filepath.Join(folder, "templates"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		charts.MetadataName: "{apiVersion: v2, name: shop, version: 1.0.0}",
		charts.ValuesName:   c.values,
		charts.SchemaName:   c.schema,
		"templates/a.yaml":  c.template,
	} {
		if text == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	chart, err := charts.Load(files.Disk(nil), folder)
	if err != nil {
		t.Fatal(err)
	}
	analysis, err := reads.Analyze(t.Context(), &reads.Chart{Chart: chart, Name: "shop"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	ci := charts.NewFile("ci/a.yaml", []byte(c.ci), "")
	return New(Input{Charts: []Chart{{Chart: chart}}, CI: []*charts.File{ci}, Reads: analysis.Values})
}

type testCase struct {
	name string
	testChart
	path string
	// want has each sample as JSON, with any settings that go along.
	want []string
}

func run(t *testing.T, cases []testCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, sample := range c.samples(t).At(strings.Split(c.path, ".")) {
				text := yamlnode.AppendJSON(nil, sample.Value)
				for _, along := range sample.With {
					text = yamlnode.AppendJSON(append(text, " "+strings.Join(along.Path, ".")+"="...), along.Value)
				}
				got = append(got, string(text))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(c.want, "\n"))
			}
		})
	}
}

func TestExamplesAreFoundWithAnyLineEnd(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		values := strings.Join([]string{"size: 1", "mode: a", "# mode: b", ""}, end)
		run(t, []testCase{{strconv.Quote(end), testChart{values: values}, "mode", []string{`"b"`}}})
	}
}

func TestTheChartsOwnValues(t *testing.T) {
	const copied = "a: {{ toYaml .Values.a }}"
	run(t, []testCase{
		{"a comment", testChart{values: "a: {}\n  # b: 1", template: copied}, "a", []string{`{"b":1}`}},
		{"a byte-order mark and CRLF", testChart{values: "\uFEFF# a: 1\r\nb: 2\r\n"}, "a", []string{`1`}},
		{"within a comment", testChart{values: "a: {}\n  # b: {c: 1}"}, "a.b.c", []string{`1`}},
		{"not the default", testChart{values: "a: 1\n# a: 1\n# a: 2"}, "a", []string{`2`}},
		{"not of another type", testChart{values: "a: true\n# a: [b]\n# a: b"}, "a", nil},
		{"no placeholders", testChart{values: `a: []
# - name: <name>
# - mode: fast|safe
# - name: ""
# - key:
# - regex: (?P<id>.*)
#   args: [-v, "..."]`}, "a", []string{`[{"regex":"(?P<id>.*)","args":["-v"]}]`}},
		{"no password", testChart{values: "a: {}\n  # user: b\n  # password: hunter22"}, "a",
			[]string{`{"user":"b","password":"changeme"}`}},
		{"no Secret", testChart{values: "a: []", ci: "a: [{apiVersion: v1, kind: Secret, data: {b: Yw==}}]"}, "a", nil},
		{"no token", testChart{values: `a: ""`, ci: "a: d41d8cd98f00b204e9800998ecf8427e"}, "a", nil},
		{"a ci file", testChart{values: "a: 1", ci: "a: 3"}, "a", []string{`3`}},
		{"no action that needs the rest of a ci file", testChart{
			values: "a: b",
			ci:     `a: "{{ .Values.c.d }}"`,
		}, "a", nil},
		{"an enum", testChart{
			values: "a: b",
			schema: `{"properties": {"a": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"enum": ["b", "c", "d"]}}}`,
		}, "a", []string{`"c"`, `"d"`}},
		{"nothing that the schema forbids", testChart{
			values: "a: 1\n# a: 2\n# a: 9",
			schema: `{"properties": {"a": {"maximum": 5}}, "required": ["b"]}`,
		}, "a", []string{`2`}},
		{"literals", testChart{
			values:   "a: b",
			template: `{{ if eq .Values.a "c" }}1{{ else if has .Values.a (list "b" "d") }}2{{ end }}`,
		}, "a", []string{`"c"`, `"d"`}},
		{"a constant that is sought as a part", testChart{
			values:   "a: b",
			template: `{{ if contains "NodePort" .Values.a }}1{{ else if contains "://" .Values.a }}2{{ end }}`,
		}, "a", []string{`"NodePort"`}},
		{"one of two keys that exclude each other", testChart{
			values: "a: {}\n  # minAvailable: 1\n  # maxUnavailable: 1",
		}, "a", []string{`{"minAvailable":1}`}},
		{"no key that a default excludes", testChart{
			values: "httpGet: {port: 80}\n# exec: {command: [b]}",
		}, "exec", nil},
		{"a key with the rest of its example", testChart{
			values:   "a: {}\n  # b: 1\n  # c: {d: 2}",
			template: "{{ with .Values.a }}{{ .b | default 0 }}{{ .c.d }}{{ end }}",
		}, "a.b", []string{`1 a={"b":1,"c":{"d":2}}`}},
		{"both sides of a bound", testChart{values: "a: 1", template: `{{ if gt (int .Values.a) 2 }}1{{ end }}`},
			"a", []string{`3`, `2`}},
	})
}

func TestVariationsOfAnExample(t *testing.T) {
	run(t, []testCase{
		{"two items, and each optional key left out", testChart{
			values:   "a: []\n# - host: b.example.com\n#   secret: c",
			template: "{{ range .Values.a }}{{ .host }}{{ .secret }}{{ end }}",
		}, "a", []string{
			`[{"host":"b.example.com","secret":"c"}]`,
			`[{"host":"b.example.com","secret":"c"},{"host":"b2.example.com","secret":"c"}]`,
			`[{"host":"b.example.com"}]`,
		}},
		{"a second item on another port", testChart{
			values:   `a: [{name: web, listen: ":80"}]`,
			template: "{{ range .Values.a }}{{ .name }}{{ .listen }}{{ end }}",
		}, "a", []string{`[{"name":"web","listen":":80"},{"name":"web2","listen":":81"}]`}},
		{"one item", testChart{values: "a: []\n# - b\n# - c", template: "{{ range .Values.a }}{{ . }}{{ end }}"},
			"a", []string{`["b","c"]`, `["b"]`}},
		{"a mount with its volume", testChart{
			values:   "extraVolumes: []\nextraVolumeMounts: [{}]\n# - {name: b, mountPath: /b}",
			template: "{{ toYaml .Values }}",
		}, "extraVolumeMounts", []string{`[{"name":"b","mountPath":"/b"}] extraVolumes=[{"name":"b","emptyDir":{}}]`}},
		{"no mount without one", testChart{values: "extraVolumeMounts: []"}, "extraVolumeMounts", nil},
	})
}

func TestMadeUpValues(t *testing.T) {
	run(t, []testCase{
		{"by the path's name", testChart{values: "loadBalancerIP:"}, "loadBalancerIP", []string{`"192.0.2.10"`}},
		{"not over a default", testChart{values: "loadBalancerIP: 10.0.0.1"}, "loadBalancerIP", nil},
		{"by the field", testChart{
			values: "tags: {}",
			template: "metadata:\n  labels:\n" +
				"    {{- with .Values.tags }}\n    {{- toYaml . | nindent 4 }}\n    {{- end }}",
		}, "tags", []string{`{"tags":"sales"}`, `{"tags":"sales","example.com/tags":"true"}`}},
		{"the field's type, whatever the empty default", testChart{
			values:   "hostAliases: {}",
			template: "hostAliases: {{ toYaml .Values.hostAliases | nindent 2 }}",
		}, "hostAliases", []string{
			`[{"ip":"192.0.2.10","hostnames":["db.example.com"]}]`,
			`[{"ip":"192.0.2.10","hostnames":["db.example.com"]},` +
				`{"ip":"192.0.2.11","hostnames":["cache.example.com"]}]`,
		}},
		{"no keys from a helper that may read any path", testChart{
			values:   "port:",
			template: "port: {{ .Values.port }}{{ range $k, $v := .Values }}{{ $v.image.registry }}{{ end }}",
		}, "port", []string{`18080`}},
		{"a name that is named like a switch", testChart{template: "roleRef:\n  name: {{ .Values.useRole }}"},
			"useRole", []string{`"use-role"`}},
		{"no labels for a switch", testChart{template: "{{ if .Values.oldLabels }}1{{ end }}"}, "oldLabels", nil},
		{"no name of a file", testChart{values: `path: ""`, template: "{{ .Files.Get .Values.path }}"}, "path", nil},
		{"not by the field of its holder", testChart{
			values: "a: {b: {}}",
			template: `{{ $a := .Values.a }}{{ $_ := set $a "b" $a.b }}` +
				"\nlivenessProbe: {{ toYaml $a | nindent 2 }}",
		}, "a.b", nil},
		{"not by a field of which it is only a part", testChart{
			template: `accessModes: {{ printf "[%s]" .Values.name }}`,
		}, "name", []string{`"name"`}},
		{"an item of a field", testChart{template: "accessModes:\n- {{ .Values.accessMode }}"},
			"accessMode", []string{`"ReadWriteOnce"`}},
		{"words to join", testChart{values: "a: []", template: `{{ join "," .Values.a }}`},
			"a", []string{`["a"]`, `["a","a-2"]`}},
		{"items in the form that the template takes", testChart{
			values:   "pullSecrets: []",
			template: "imagePullSecrets:\n{{- range .Values.pullSecrets }}\n- name: {{ . }}\n{{- end }}",
		}, "pullSecrets", []string{`["pull-secrets"]`, `["pull-secrets","pull-secrets2"]`}},
		{"the keys that a template names", testChart{
			values:   "a: []",
			template: "{{ range .Values.a }}\n- {{ .name }}\n{{ with .interval }}interval: {{ . }}{{ end }}{{ end }}",
		}, "a", []string{
			`[{"name":"a-name"}]`, `[{"name":"a-name"},{"name":"a-name2"}]`, `[{"name":"a-name","interval":"2h"}]`,
		}},
		{"a word where any will do", testChart{values: `mood: ""`, template: "data:\n  b: {{ .Values.mood }}"},
			"mood", []string{`"mood"`}},
		{"none for an unknown field", testChart{values: `mood: ""`, template: "spec:\n  b: {{ .Values.mood }}"},
			"mood", nil},
		{"a switch that is named like a token", testChart{
			template: "automountServiceAccountToken: {{ .Values.automountServiceAccountToken }}",
		}, "automountServiceAccountToken", []string{`true`, `false`}},
	})
}

func TestCommented(t *testing.T) {
	got := testChart{values: "a:\n  b: 1\n  # b: 2\n  # c: 3\n  # d: <d>"}.samples(t).Commented()
	if len(got) != 1 || !slices.Equal(got[0], []string{"a", "c"}) {
		t.Errorf("got %q, want only a.c", got)
	}
}
