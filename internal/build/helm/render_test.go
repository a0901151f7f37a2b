package helm

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const header = "apiVersion: v1\nkind: Sample\nmetadata: {name: sample}\n"

// listChart writes a chart, and returns its folder and an input that lists it.
func listChart(t *testing.T, template, values string) (*load.Input, string) {
	const metadata = "{apiVersion: v2, name: till, version: 1.0.0, annotations: {team: shop}}"
	folder := t.TempDir()
	if err := os.Mkdir(filepath.Join(folder, "templates"), 0o777); err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{"Chart.yaml": metadata, "values.yaml": values, "templates/a.yaml": template}
	for name, text := range texts {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	input, err := load.List(t.Context(), files.Disk(nil), []string{folder}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return input, folder
}

func renderChart(t *testing.T, template, values string) *unit.Unit {
	input, folder := listChart(t, template, values)
	built, err := Build(input, Release{Chart: folder})
	if err != nil {
		t.Fatal(err)
	}
	return &unit.Unit{Built: built}
}

// The template changes all that it can reach, and writes what it finds there.
const changingTemplate = header + `
{{- $_ := merge (dict "a" .Chart.Annotations) (dict "a" (split "," .Release.Name)) }}
{{- $_ := merge .Values.nested (dict .Release.Name 1) }}
{{- $_ := set (first .Values.list) .Release.Name 1 }}
found: {{ toJson (list .Chart.Annotations .Values .Release .Capabilities.KubeVersion) }}
types: {{ typeOf .Values.size }} {{ .Capabilities.APIVersions.Has "example.com/v1" }}`

func TestAReleaseGetsNothingFromAnEarlierOne(t *testing.T) {
	const values = "{nested: {a: 1}, list: [{a: 1}]}"
	size := yamlnode.FromValue(map[string]any{"size": int64(1)})
	shared, sharedFolder := listChart(t, changingTemplate, values)
	printed := map[string]bool{}
	for _, release := range []Release{
		{},
		{Name: "other"},
		{Namespace: "other"},
		{KubernetesVersion: "1.20"},
		{APIVersions: []string{"example.com/v1"}},
		{Values: []Layer{{Set: "size=1"}}},
		{Values: []Layer{{Set: "size=1", AsText: true}}},
		{Values: []Layer{{Node: size}}},
		{Values: []Layer{{Set: "nested.b=2,list[0].b=2"}}},
		{Values: []Layer{{Set: "nested.b=2,list[0].b=2"}}, SkipDefaults: true},
	} {
		textOf := func(input *load.Input, folder string) string {
			release.Chart = folder
			built, err := Build(input, release)
			if err != nil || len(built.Sources) != 1 {
				t.Fatalf("%+v: %v, %+v", release, err, built.Findings)
			}
			return string(built.Sources[0].Text)
		}
		got := textOf(shared, sharedFolder)
		alone := textOf(listChart(t, changingTemplate, values))
		if got != alone || printed[got] {
			t.Errorf("%+v gives\n%s\nand alone\n%s", release, got, alone)
		}
		printed[got] = true
	}
}

func locate(u *unit.Unit, o *manifest.Object, n *yaml.Node) finding.Location {
	steps := o.Steps(n)
	return u.Locate(unit.Field{Span: o.Location(steps).Span, Object: o, Steps: steps})
}

// Each template writes the field x, which comes from the line that has "# here".
var origins = []struct{ name, template, values string }{
	{"literal", "{{/*\n*/}}\n{{- if true }}\nx: 1 # here\n{{- end }}", ""},
	{"second of two branches", "{{ if false }}\nx: 1\n{{ else }}\nx: 1 # here\n{{ end }}", ""},
	{"named template", "{{- define `n` }}\nx: 1 # here\n{{- end }}\na: {{- include `n` . | nindent 2 }}", ""},
	{"template action", "{{- define `n` }}\nx: 1 # here\n{{- end }}\n{{ template `n` . }}", ""},
	{
		"decoded and encoded",
		"{{- define `n` }}\nx: 1\n# above\n{{- end }}\n{{ include `n` . | fromYaml | toYaml }}",
		"",
	},
	{"scalar", "x: {{ .Values.b.size }}", "a: {size: 2}\nb: {size: 2} # here\n"},
	{"variable", "{{ $v := .Values.b }}x: {{ $v.size | quote }}", "a: {size: 2}\nb: {size: 2} # here\n"},
	{"default", "x: {{ .Values.size | default 3 }} # here", "size: 0\nother: 3"},
	{"part of a text", "x: {{ .Values.name }}:{{ .Values.tag }}", "name: till\ntag: Bad! # here"},
	{"mapping", "a: {{- toYaml .Values.b | nindent 2 }}", "a:\n  x: 1\nb:\n  w: 1\n  x: 1 # here\n"},
	{
		"item",
		"{{ range .Values.all }}{{ if .used }}x: {{ .size }}{{ end }}{{ end }}",
		"all:\n- {size: 1}\n- {size: 2, used: true} # here",
	},
	{
		"range over a mapping",
		"{{ range $k, $v := .Values.all }}\n{{ $k }}: {{ $v }}{{ end }}",
		"all:\n  w: 1\n  x: 1 # here",
	},
	{"text for tpl", "{{ tpl .Values.text . }}", "text: |\n  w: {{ .Release.Name }}\n  x: 1 # here\n"},
	{"unquoted text", "x: {{ .Values.tag }} # here", `tag: "1.10"`},
}

func TestFieldsLeadToTheirLines(t *testing.T) {
	for _, c := range origins {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			template := strings.ReplaceAll(header+c.template, "\n", lineEnd)
			u := renderChart(t, template, strings.ReplaceAll(c.values, "\n", lineEnd))
			o := u.Documents().Objects()[0]
			x := o.Get("x")
			if x == nil {
				x = o.Get("a", "x")
			}
			location := locate(u, o, x)
			lines := strings.Split(string(location.Span.Document.Source.Text), "\n")
			line := lines[location.Span.Line-1]
			next := lines[min(location.Span.Line, len(lines)-1)]
			if !strings.Contains(line, "# here") && !strings.HasPrefix(next, "# above") {
				t.Errorf("%s, with %q: got %s", c.name, lineEnd, location)
			}
		}
	}
}

// FuzzLocate expects a location in the chart's files for all that it writes, and a finding if it writes nothing.
func FuzzLocate(f *testing.F) {
	for _, c := range origins {
		f.Add(header+c.template, c.values)
	}
	f.Fuzz(func(t *testing.T, template, values string) {
		u := renderChart(t, template, values)
		if u.Missing != unit.Nothing && len(u.Findings) == 0 {
			t.Fatal("no finding says why it is not rendered")
		}
		check := func(location finding.Location) {
			if !files.Exists(files.Disk(nil), location.File) {
				t.Fatalf("%s is no file of the chart", location)
			}
			if location.Span.Document != nil {
				location.Span.Excerpt()
			}
		}
		for _, gap := range u.Gaps() {
			if at := gap.NodeLocation(); at.Span.Document != nil {
				check(u.Locate(unit.Field{Span: at.Span}))
			}
		}
		for _, o := range u.Documents().Objects() {
			yamlnode.Walk(o.Node, func(_ string, n *yaml.Node) bool {
				check(locate(u, o, n))
				return true
			})
		}
	})
}

// FuzzSplit compares the documents with Helm's, leaving out those that have only comments.
func FuzzSplit(f *testing.F) {
	for _, seed := range []string{
		"a\n---\nb\n",
		"\n---\n---\n# c\n--- d\n---e\n  ---\n",
		"--- a\r\n---\r\n\r\n",
		"a: |\n  ---\n----\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want []string
		for _, d := range split(document{output: &templates.Output{Text: text}}) {
			if !strings.HasPrefix(text[d.from:], d.text) {
				t.Fatalf("%q is not at %d", d.text, d.from)
			}
			got = append(got, strings.TrimSpace(d.text))
		}
		theirs := releaseutil.SplitManifests(text)
		names := slices.Collect(maps.Keys(theirs))
		slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		for _, name := range names {
			if hasContent(theirs[name]) {
				want = append(want, strings.TrimSpace(theirs[name]))
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, and Helm %q", got, want)
		}
	})
}
