package reads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
)

// folder has the texts of a chart's files, by their names.
type folder map[string]string

func metadata(name, more string) string {
	return fmt.Sprintf("apiVersion: v2\nname: %s\nversion: 1.0.0\n%s", name, more)
}

func (f folder) load(t testing.TB) *Chart {
	t.Helper()
	root := filepath.FromSlash("/no-such-folder/till")
	changes := map[string]files.Change{filepath.Join(root, charts.MetadataName): {Data: []byte(metadata("till", ""))}}
	for name, text := range f {
		changes[filepath.Join(root, name)] = files.Change{Data: []byte(text)}
	}
	loaded, err := charts.Load(files.With(files.Disk(nil), changes), root)
	if err != nil {
		t.Fatal(err)
	}
	return withDependencies(loaded)
}

func withDependencies(loaded *charts.Chart) *Chart {
	c := &Chart{Chart: loaded, Name: loaded.Helm.Name()}
	for _, dependency := range loaded.Helm.Metadata.Dependencies {
		below := &Chart{}
		for _, subchart := range loaded.Subcharts {
			if subchart.Helm.Name() == dependency.Name {
				below = withDependencies(subchart)
			}
		}
		below.Name = cmp.Or(dependency.Alias, dependency.Name)
		below.Optional = dependency.Condition != "" || len(dependency.Tags) > 0
		c.Dependencies = append(c.Dependencies, below)
	}
	return c
}

func (f folder) analyze(t testing.TB, given ...Text) *Analysis {
	t.Helper()
	a, err := Analyze(t.Context(), f.load(t), given)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func oneFile(text string) folder { return folder{"templates/a.yaml": text} }

// outline lists the deepest paths that are named. One that is read whole ends in !, and hides those below it.
func outline(v *Value) string {
	var paths []string
	var visit func(v *Value)
	visit = func(v *Value) {
		switch {
		case v.Whole:
			paths = append(paths, strings.Join(v.Path, ".")+"!")
		case v.Keys == nil && v.Any == nil:
			paths = append(paths, strings.Join(v.Path, "."))
		default:
			for _, key := range slices.Sorted(maps.Keys(v.Keys)) {
				visit(v.Keys[key])
			}
			if v.Any != nil {
				visit(v.Any)
			}
		}
	}
	visit(v)
	return strings.Join(paths, " ")
}

func TestWhatATemplateReads(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"fields", `{{ .Values.a.b }}{{ if $.Values.c }}{{ (.Values.d).e }}{{ end }}`, "a.b! c d.e!"},
		{
			"with",
			`{{ with .Values.a }}{{ .b }}{{ else with .Values.c }}{{ .d }}{{ else }}{{ .Values.e }}{{ end }}`,
			"a.b! c.d! e!",
		},
		{"range", `{{ range $k, $v := .Values.a }}{{ $k }}{{ $v.b }}{{ .c }}{{ end }}`, "a.*.b! a.*.c!"},
		{
			"reassignment",
			`{{ $v := .Values.a }}{{ $v = .Values.b }}{{ if 1 }}{{ $v = .Values.c }}{{ end }}{{ $v.d }}`,
			"a b.d! c.d!",
		},
		{"shadowing", `{{ $v := .Values.a }}{{ if 1 }}{{ $v := .Values.b }}{{ end }}{{ $v.c }}`, "a.c! b"},
		{"next round", `{{ $v := dict }}{{ range .Values.a }}{{ $v.b }}{{ $v = . }}{{ end }}`, "a.*.b!"},
		{
			"break",
			`{{ $v := 0 }}{{ range .Values.a }}{{ $v = . }}{{ if 1 }}{{ break }}{{ end }}{{ $v = 0 }}{{ end }}` +
				`{{ $v.b }}`,
			"a.*.b!",
		},
		{"endless path", `{{ $v := .Values.a }}{{ range .Values.b }}{{ $v = $v.c }}{{ end }}`, "a.c.c! b.*"},
		{
			"path in a string",
			`{{ $v := .Values }}{{ range splitList "." "a.b" }}{{ $v = index $v . }}{{ end }}{{ $v.c }}`,
			"a.b.c! c!",
		},

		{
			"lookups",
			`{{ index .Values "a" "b" }}{{ get .Values.c "d" }}{{ dig "e" "f" 1 .Values.g }}` +
				`{{ hasKey .Values.h "i" }}`,
			"a.b! c.d! g.e.f! h.i",
		},
		{"unknown key", `{{ (index .Values.a .Values.b).c }}{{ (index .Values.d 0).e }}`, "a.*.c! b d.*.e!"},
		{
			"mapping as a key",
			`{{ (dict .Values.a 1).x }}{{ keys (dict .Values.b 1) | len }}{{ dict (list .Values.c) 1 }}`,
			"a b! c!",
		},
		{
			"worked-out key",
			`{{ range list "a" "b" }}{{ (index $.Values (printf "%sSet" . | lower)).c }}{{ end }}`,
			"aset.c! bset.c!",
		},
		{
			"choices",
			`{{ (or .Values.a .Values.b | default .Values.c).x }}{{ (ternary .Values.d dict .Values.e).y }}`,
			"a.x! b.x! c.x! d.y! e",
		},
		{
			"size and type",
			`{{ len .Values.a }}{{ kindIs "map" .Values.b }}{{ empty .Values.c }}{{ keys .Values.d }}`,
			"a b c d.*",
		},
		{"other function", `{{ wrap 3 .Values.a }}`, "a!"},
		{"pick and pluck", `{{ pick .Values.a "b" | toYaml }}{{ (pluck "c" .Values.d | first).e }}`, "a.b! d.c.e!"},
		{"omit", `{{ (omit .Values.a "b").c }}{{ if omit .Values.d "e" }}{{ end }}`, "a.c! d.*"},
		{"lists", `{{ range concat .Values.a (append .Values.b .Values.c) }}{{ .x }}{{ end }}`, "a.*.x! b.*.x! c.x!"},
		{"table", `{{ .Values.AsMap.a.b }}`, "a.b!"},

		{
			"template",
			`{{ define "x" }}{{ .b }}{{ end }}{{ define "unused" }}{{ .Values.c }}{{ end }}` +
				`{{ template "x" .Values.a }}`,
			"a.b!",
		},
		{
			"dict for a dot",
			`{{ define "x" }}{{ .of.b }}{{ .top.Values.c }}{{ end }}` +
				`{{ include "x" (dict "of" .Values.a "top" $ "d" .Values.d) }}`,
			"a.b! c! d",
		},
		{
			"list for a dot",
			`{{ define "x" }}{{ (index . 0).a }}{{ (last .).b }}{{ end }}{{ include "x" (list .Values.c .Values.d) }}`,
			"c.a! d.b!",
		},
		{
			"key from a template",
			`{{ define "x" }}{{ if . }}a{{ else }}{{ "b" }}{{ end }}{{ end }}{{ (get .Values (include "x" 1)).c }}`,
			"a.c! b.c!",
		},
		{
			"unknown name",
			`{{ define "x.a" }}{{ .a }}{{ end }}{{ define "y.b" }}{{ .b }}{{ end }}` +
				`{{ include (printf "x.%s" .Values.c) .Values }}`,
			"a! c!",
		},
		{
			"recursion",
			`{{ define "x" }}{{ .b }}{{ with .c }}{{ include "x" . }}{{ end }}{{ end }}{{ include "x" .Values.a }}`,
			"a.b! a.c.b! a.c.c!",
		},

		{"set", `{{ $d := dict }}{{ $e := $d }}{{ $_ := set $d "k" .Values.a }}{{ $e.k.b }}`, "a.b!"},
		{"set on the values", `{{ $_ := set .Values "a" .Values.b }}{{ .Values.a.c }}`, "a.c! b.c!"},
		{
			"set on each item",
			`{{ $w := .Values.a.w }}{{ range .Values.a }}{{ $_ := set . "k" $.Values.b }}{{ end }}{{ $w.k.c }}`,
			"a.w.k.c! a.* b.c!",
		},
		{"set below what is written", `{{ $_ := set .Values.a.b "k" .Values.c }}{{ toYaml .Values.a }}`, "a! c!"},
		{
			"set in a template",
			`{{ define "x" }}{{ $_ := set . "k" .Values.a }}{{ end }}{{ include "x" . }}{{ .k.b }}`,
			"a.b!",
		},
		{"merge", `{{ (mergeOverwrite (deepCopy .Values.a) .Values.b).c.d }}{{ .Values.a.e }}`, "a.c.d! a.e! b.c.d!"},
		{
			"merge into the values",
			`{{ $held := .Values.a.c }}{{ $_ := merge .Values.a .Values.b }}{{ $held.d }}`,
			"a.c.d! b.c!",
		},
		{"merge changes a source", `{{ $_ := merge dict .Values.a .Values.b }}{{ .Values.a.c.d }}`, "a.c.d! b.c!"},
		{
			"set on what a merge has moved",
			`{{ $_ := merge dict .Values.a .Values.b }}{{ $_ := set .Values.a.m "k" .Values.c }}{{ .Values.b.m.k.d }}`,
			"a.m b.m.k.d! c!",
		},
		{"merge changes a copy", `{{ $c := deepCopy .Values.a }}{{ $_ := merge dict $c .Values.b }}{{ $c }}`, "a! b!"},
		{"merge with the dot", `{{ $c := merge (dict "k" .Values.a) . }}{{ $c.k.b }}{{ $c.Values.c }}`, "a.b! c!"},

		{"round trip", `{{ (toYaml .Values.a | fromYaml).b }}`, "a.b!"},
		{
			"round trip by include",
			`{{ define "x" }}{{ if 1 }}{{ toJson .a }}{{ else }}{{ toYaml .b | nindent 2 }}{{ end }} {{ end }}` +
				`{{ (include "x" .Values | fromYaml).c }}`,
			"a.c! b.c!",
		},
		{"no round trip", `{{ define "x" }}k: {{ toJson .a }}{{ end }}{{ (include "x" .Values | fromYaml).c }}`, "a!"},
		{
			"first line indented",
			`{{ define "x" }} {{ toYaml .a }}{{ end }}{{ (include "x" .Values | fromYaml).b }}`,
			"a!",
		},
		{"first line trimmed", `{{ (toYaml .Values.a | indent 2 | trim | fromYaml).b }}`, "a!"},
		{"checksum", `{{ toYaml .Values.a | sha256sum }}`, "a!"},

		{"literal for tpl", `{{ tpl "{{ .b }}" .Values.a }}`, "a.b!"},
		{"worked-out text for tpl", `{{ tpl (printf "{{ .Values.%s }}" "a") . }}`, "a!"},
		{"unknown text for tpl", `{{ tpl (printf "{{ .%s }}" .Values.a) .Values.b }}`, "a! b!"},
		{"decoded text for tpl", `{{ tpl (b64dec .Values.a) .Values.b }}`, "a! b!"},
		{"braces that a function makes", `{{ tpl (.Values.a | replace "[" "{") .Values.b }}`, "a! b!"},
		{"key for tpl", `{{ range $k, $v := .Values.a }}{{ tpl $k $ }}{{ $v.b }}{{ end }}`, "a.*.b!"},
		{"the root context", `{{ toYaml . }}`, "!"},
	} {
		if a := oneFile(test.text).analyze(t); outline(a.Values) != test.want {
			t.Errorf("%s: got %q, want %q", test.name, outline(a.Values), test.want)
		}
	}
}

func TestWhatAChartReads(t *testing.T) {
	withMail := func(dependency string, more folder) folder {
		f := folder{
			"Chart.yaml":             metadata("till", "dependencies: [{name: mail, version: 1.0.0, "+dependency+"}]"),
			"charts/mail/Chart.yaml": metadata("mail", ""),
		}
		maps.Copy(f, more)
		return f
	}
	for _, test := range []struct {
		name  string
		chart folder
		want  string
	}{
		{"texts that tpl gets", folder{
			"values.yaml":      `{a: {b: "{{ tpl .Values.c . }}"}, c: "{{ .Values.d }}", e: "{{ .Values.f }}"}`,
			"templates/a.yaml": `{{ tpl (toYaml .Values.a | indent 2) . }}{{ .Values.e }}`,
		}, "a! c! d! e!"},
		{"a text by way of a template", folder{
			"values.yaml": `a: "{{ .Values.b }}"`,
			"templates/a.yaml": `{{ define "x" }}k: {{ quote .Values.a }}{{ end }}` +
				`{{ tpl (include "x" . | fromYaml).k . }}`,
		}, "a! b!"},
		{"a text that is altered", folder{
			"values.yaml":      `a: "{{ .x }}"`,
			"templates/a.yaml": `{{ tpl (replace "x" "y" .Values.a) .Values.b }}`,
		}, "a! b!"},
		{"an action over two values", folder{
			"values.yaml":      `a: ["{{ with .x }}", "{{ end }}"]`,
			"templates/a.yaml": `{{ tpl (toYaml .Values.a) .Values.b }}`,
		}, "a! b!"},
		{"an action from two braces", folder{
			"values.yaml":      `a: "{"`,
			"templates/a.yaml": `{{ tpl (print .Values.a .Values.a ".x}}") .Values.b }}`,
		}, "a! b!"},
		{"files", folder{
			"a.txt": "{{ .Values.a }}", "b/b.txt": "{{ .Values.b }}", "c.txt": "{{ .Values.c }}",
			"templates/a.yaml": `{{ tpl (.Files.Get "a.txt") . }}{{ .Files.Get "c.txt" }}` +
				`{{ range $name, $_ := .Files.Glob "b/*" }}{{ tpl ($.Files.Get $name) $ }}{{ end }}`,
		}, "a! b!"},
		{"a partial by its path", folder{
			"templates/_b.txt": `{{ .b }}`,
			"templates/a.yaml": `{{ include (print .Template.BasePath "/_b.txt") .Values.a }}`,
		}, "a.b!"},
		{"an alias and a global", withMail("alias: post", folder{
			"charts/mail/templates/a.yaml": `{{ .Values.a }}{{ .Values.global.b }}`,
			"templates/a.yaml":             `{{ .Subcharts.post.Values.c }}`,
		}), "global.b! post.a! post.c! post.global.b!"},
		{"switches", withMail(`condition: "mail.on,other", tags: [extras]`, nil), "global mail.on other tags.extras"},
		{"imports", withMail("import-values: [data, {child: a, parent: b}]", folder{
			"templates/a.yaml": `{{ .Values.b.c }}`,
		}), "b.c! global mail.a.c! mail.exports.data.b.c!"},
		{"a definition that is replaced", withMail("", folder{
			"charts/mail/templates/a.yaml": `{{ define "x" }}{{ .Values.a }}{{ end }}{{ include "x" . }}`,
			"templates/_x.tpl":             `{{ define "x" }}{{ .Values.b }}{{ end }}`,
		}), "global mail.b!"},
		{"a library", withMail("", folder{
			"charts/mail/Chart.yaml":       metadata("mail", "type: library"),
			"charts/mail/templates/a.yaml": `{{ .Values.a }}`,
			"charts/mail/templates/_x.tpl": `{{ define "x" }}` +
				`{{ $_ := set . "Values" (merge (omit .Values "mail") .Values.mail) }}{{ end }}`,
			"templates/a.yaml": `{{ include "x" . }}{{ .Values.b }}`,
		}), "b! global mail.b! mail.global mail.mail!"},
		{"a dependency that is not available", folder{
			"Chart.yaml":       metadata("till", "dependencies: [{name: mail, version: 1.0.0}]"),
			"templates/a.yaml": `{{ include "mail.name" .Values.a }}{{ .Values.b.c }}`,
		}, "a! b.c! global! mail!"},
	} {
		if a := test.chart.analyze(t); outline(a.Values) != test.want {
			t.Errorf("%s: got %q, want %q", test.name, outline(a.Values), test.want)
		}
	}
}

func TestKeysAreNamedBelowWhatIsReadWhole(t *testing.T) {
	a := oneFile(`{{ toYaml .Values | sha256sum }}{{ (deepCopy .Values).persistence.size }}`).analyze(t)
	if !a.Values.Whole || len(a.Values.At([]string{"persistence", "size"})) != 1 {
		t.Errorf("got %v", a.Values)
	}
}

func TestGivenTextsCountOnlyIfTplMayGetThem(t *testing.T) {
	chart := oneFile(`{{ range $k, $v := .Values.a }}{{ tpl $k $ }}{{ tpl $v.b $ }}{{ $v.c }}{{ end }}`)
	given := TextsOf(map[string]any{"a": map[string]any{
		"{{ .Values.key }}": nil,
		"x":                 map[string]any{"b": "{{ .Values.executed }}", "c": "{{ .Values.printed }}"},
	}})
	common := chart.analyze(t)
	got := []bool{common.MayExecute(given[0]), common.MayExecute(given[1]), common.MayExecute(given[2])}
	if !got[0] || got[1] || !got[2] {
		t.Errorf("of %v it may execute %v", given, got)
	}
	if got, want := outline(chart.analyze(t, given...).Values), "a.*.b! a.*.c! executed! key!"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTextsThatOnlyNameTheReleaseNeedNoAnalysis(t *testing.T) {
	for call, want := range map[string]bool{
		`tpl .Values.a .`:                          false,
		`tpl .Values.a (dict "Release" .Release)`:  false,
		`tpl .Values.a (dict "Release" .Values.b)`: true,
		`tpl .Values.a .Values.b`:                  true,
		`tpl (lower .Values.a) .`:                  true,
	} {
		text := Text{Path: []string{"a"}, Text: "{{ .Release.Name | quote }}.example.com"}
		if got := oneFile("{{ " + call + " }}").analyze(t).MayExecute(text); got != want {
			t.Errorf("%s: got %t", call, got)
		}
	}
}

func TestAllIsReadIfTheAnalysisIsIncomplete(t *testing.T) {
	doubling := `{{ include "t0" . }}`
	for i := range 24 {
		doubling += fmt.Sprintf(`{{ define "t%d" }}{{ $d := dict }}{{ $d.a }}{{ $_ := set $d "a" . }}`+
			`{{ include "t%d" (list . 1) }}{{ include "t%[2]d" (list . 2) }}{{ end }}`, i, i+1)
	}
	nested := strings.Repeat(`{{ range list "a" "b" "c" "d" }}`, 20) + strings.Repeat(`{{ end }}`, 20)
	for name, chart := range map[string]folder{
		"syntax": {"templates/a.yaml": `{{ if }}`, "templates/b.yaml": `{{ .Values.a }}`},
		"steps":  oneFile(`{{ .Values.a }}` + nested),
	} {
		if a := chart.analyze(t); !a.Values.Whole || a.Values.Keys["a"] == nil {
			t.Errorf("%s: got %+v", name, a)
		}
	}
	in := newInterpreter(t.Context(), oneFile(doubling).load(t), nil)
	if in.analyze(); in.isIncomplete {
		t.Error("templates that each include the next twice take too many steps")
	}
}

func TestAnalysisEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a, err := Analyze(ctx, oneFile(`{{ .Values.a }}`).load(t), nil)
	if !errors.Is(err, context.Canceled) || !a.Values.Whole {
		t.Errorf("got %+v, %v", a, err)
	}
}

func FuzzAnalysisIsRepeatable(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(newGenerator(seed).file())
	}
	f.Add(`{{ dig }}{{ index }}{{ set }}{{ merge }}{{ tpl }}{{ printf }}{{ last 1 }}{{ .Files.Get }}`)
	f.Add(`{{ if 1 }}{{ $a := 1 }}{{ else }}{{ $a = 2 }}{{ end }}`)
	f.Fuzz(func(t *testing.T, text string) {
		chart := oneFile(text)
		if first, second := outline(chart.analyze(t).Values), outline(chart.analyze(t).Values); first != second {
			t.Errorf("got %q, and then %q", first, second)
		}
	})
}
