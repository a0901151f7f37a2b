package explore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/samples"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// fixture is a chart with a fault wherever it writes FAULT and a name.
// A line of --- starts another file of its template.
type fixture struct{ values, schema, template string }

func (f fixture) load(t *testing.T) (Chart, Try) {
	t.Helper()
	disk := files.Disk(nil)
	folder := disk.RealPath(t.TempDir())
	texts := map[string]files.Change{
		filepath.Join(folder, charts.MetadataName): {Data: []byte("{apiVersion: v2, name: till, version: 1.0.0}")},
		filepath.Join(folder, charts.ValuesName):   {Data: []byte(f.values)},
	}
	for i, text := range strings.Split(f.template, "\n---\n") {
		texts[filepath.Join(folder, "templates", fmt.Sprint(i, ".yaml"))] = files.Change{Data: []byte(text)}
	}
	if f.schema != "" {
		texts[filepath.Join(folder, charts.SchemaName)] = files.Change{Data: []byte(f.schema)}
	}
	loaded, err := charts.Load(files.With(disk, texts), folder)
	if err != nil {
		t.Fatal(err)
	}
	analysis, err := reads.Analyze(t.Context(), &reads.Chart{Chart: loaded, Name: "till"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	chart := Chart{
		Values:  loaded.Helm.Values,
		Reads:   analysis,
		Samples: samples.New(samples.Input{Charts: []samples.Chart{{Chart: loaded}}, Reads: analysis.Values}),
	}
	for _, name := range slices.Sorted(maps.Keys(loaded.Templates)) {
		chart.Templates = append(chart.Templates, loaded.Templates[name])
	}
	return chart, func(v Variant) Outcome { return render(loaded, v) }
}

var faultPattern = regexp.MustCompile(`FAULT (\w+)`)

func render(c *charts.Chart, v Variant) (outcome Outcome) {
	values := loader.MergeMaps(c.Helm.Values, v.Values())
	if schema, _ := c.Schema(); schema != nil {
		if outcome.Violations = schema.Check(values); len(outcome.Violations) > 0 {
			return outcome
		}
	}
	scope := map[string]any{
		"Values":  values,
		"Release": map[string]any{"Name": v.ReleaseName},
		"Chart":   map[string]any{"Version": v.VersionMetadata},
	}
	var entries []templates.Entry
	for _, name := range slices.Sorted(maps.Keys(c.Templates)) {
		entries = append(entries, templates.Entry{File: c.Templates[name], Name: name, Scope: scope})
	}
	result, failure := templates.Run(context.Background(), entries, templates.Options{Trace: &outcome.Trace})
	if outcome.Failure = failure; failure != nil {
		if failure.Kind != templates.Refusal {
			outcome.Faults = []string{"render"}
		}
		return outcome
	}
	for _, entry := range entries {
		for _, match := range faultPattern.FindAllStringSubmatch(result.Outputs[entry.Name].Text, -1) {
			outcome.Faults = append(outcome.Faults, match[1])
		}
	}
	return outcome
}

func (f fixture) search(t *testing.T) Result {
	t.Helper()
	chart, try := f.load(t)
	result, err := Search(t.Context(), chart, try)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func describe(v Variant) string {
	var words []string
	for _, s := range v.Settings {
		value, _ := json.Marshal(s.Value)
		words = append(words, strings.Join(s.Path, ".")+"="+string(value))
	}
	if v.ReleaseName != "" {
		words = append(words, "name")
	}
	if v.VersionMetadata != "" {
		words = append(words, "plus")
	}
	return strings.Join(words, " ")
}

func TestFaultsComeWithTheFewestValues(t *testing.T) {
	for name, test := range map[string]struct {
		fixture
		want string
	}{
		"a fault on the defaults is not the search's": {
			fixture{values: "a: false", template: "FAULT f {{ .Values.a }}"}, "",
		},
		"a switch with those that enclose it": {
			fixture{
				values: "{a: false, b: true, c: false, other: false}",
				template: "{{ .Values.other }}" +
					"{{ if .Values.a }}{{ if .Values.b }}{{ else if .Values.c }}FAULT f{{ end }}{{ end }}",
			},
			"f: a=true b=false c=true",
		},
		"a switch that is not declared": {
			fixture{template: "{{ if .Values.verbose }}FAULT f{{ end }}"}, "f: verbose=true",
		},
		"three switches of one condition": {
			fixture{
				values:   "{a: false, b: true, c: false}",
				template: "{{ if and .Values.a (not .Values.b) .Values.c }}FAULT f{{ end }}",
			},
			"f: a=true b=false c=true",
		},
		"a pair of a condition whose branches are both taken": {
			fixture{
				values:   "{a: true, b: false}",
				template: `{{ if or .Values.a .Values.b }}{{ ternary "" "FAULT f" .Values.a }}{{ end }}`,
			},
			"f: a=false b=true",
		},
		"a pair that shares only an object": {
			fixture{
				values:   "{a: false, b: false, c: false}",
				template: "{{ if .Values.c }}c{{ end }} {{ if .Values.a }}FAULT{{ end }} {{ if .Values.b }}f{{ end }}",
			},
			"f: a=true b=true",
		},
		"two blocks that follow each other": {
			fixture{
				values:   "{mode: plain, a: true}",
				template: `{{ if eq .Values.mode "tls" }}FAULT{{ end }} {{ if .Values.a }}-{{ else }}f{{ end }}`,
			},
			`f: a=false mode="tls"`,
		},
		"a component that shares its template and is off": {
			fixture{
				values:   "apps: {one: {enabled: true}, two: {enabled: false, scale: false}}",
				template: "{{ range .Values.apps }}{{ if .enabled }}{{ if .scale }}FAULT f{{ end }}{{ end }}{{ end }}",
			},
			"f: apps.two.enabled=true apps.two.scale=true",
		},
		"a switch in an item of a list": {
			fixture{
				values:   "zones: [{name: north, tls: false}]",
				template: "{{ range .Values.zones }}{{ if .tls }}FAULT f{{ end }}{{ end }}",
			},
			`f: zones=[{"name":"north","tls":true}]`,
		},
		"a switch that only a later item has": {
			fixture{
				values:   "zones: [{name: north}, {name: south, far: true, tls: false}]",
				template: "{{ range .Values.zones }}{{ if .far }}{{ if .tls }}FAULT f{{ end }}{{ end }}{{ end }}",
			},
			`f: zones=[{"far":true,"name":"south","tls":true}]`,
		},
		"two switches of one item in one condition": {
			fixture{
				values:   "zones: [{far: false, tls: false}]",
				template: "{{ range .Values.zones }}{{ if and .far .tls }}FAULT f{{ end }}{{ end }}",
			},
			`f: zones=[{"far":true,"tls":true}]`,
		},
		"a literal of a comparison": {
			fixture{values: "mode: plain", template: `{{ if eq .Values.mode "cluster" }}FAULT f{{ end }}`},
			`f: mode="cluster"`,
		},
		"a schema's enum": {
			fixture{
				values:   "kind: plain",
				schema:   `{"properties": {"kind": {"enum": ["plain", "FAULT f"]}}}`,
				template: "{{ .Values.kind }}",
			},
			`f: kind="FAULT f"`,
		},
		"a default that is taken away": {
			fixture{values: "hosts: [a]", template: "{{ if .Values.hosts }}{{ else }}FAULT f{{ end }}"}, "f: hosts=[]",
		},
		"one item of an example": {
			fixture{
				values:   "users: []\n# - ann\n# - bob\n# - eve\n",
				template: `{{ range .Values.users }}{{ if hasPrefix "b" . }}FAULT f {{ end }}{{ end }}`,
			},
			`f: users=["bob"]`,
		},
		"a number as --set gives it": {
			fixture{
				values:   "{a: 1, b: 2, c: 3}",
				template: `{{ printf "%v %v FAULT %T" .Values.a .Values.c .Values.b }}`,
			},
			"int64: b=2",
		},
		"the name and the version below a switch": {
			fixture{
				values: "a: false",
				template: "{{ if .Values.a }}a {{ if eq (len .Release.Name) 53 }}FAULT f{{ end }} " +
					"{{ if .Chart.Version }}FAULT g{{ end }}{{ end }}",
			},
			"f: a=true name; g: a=true plus",
		},
		"the name and the version in an else and in another mode": {
			fixture{
				values: "{a: true, mode: plain}",
				template: "{{ if .Values.a }}a{{ else }}b {{ if .Chart.Version }}FAULT g{{ end }}{{ end }} " +
					`{{ if eq .Values.mode "ha" }}ha {{ if .Release.Name }}FAULT f{{ end }}{{ end }}`,
			},
			`f: mode="ha" name; g: a=false plus`,
		},
		"two switches that are off, with many blocks between them": {
			fixture{
				values: "{a: true, b: true}",
				template: "FAULT{{ if .Values.a }}-{{ end }}" +
					"{{ if .Values.c }}-{{ end }}{{ if .Values.d }}-{{ end }}{{ if .Values.e }}-{{ end }}" +
					"{{ if .Values.b }}-{{ end }} f",
			},
			"f: a=false b=false",
		},
		"a number as --set gives it, behind a switch of its condition": {
			fixture{
				values:   "{ha: false, count: 1}",
				template: "{{ if and .Values.ha (gt .Values.count 1.0) }}a{{ end }}",
			},
			"render: count=1 ha=true",
		},
		"a false that stands for a text": {
			fixture{
				values: "{hostname: false, banner: false}",
				template: "{{ if .Values.hostname }}\nhostname: {{ .Values.hostname }}\nFAULT f{{ end }}\n" +
					"{{ if .Values.banner }}{{ tpl .Values.banner . }} FAULT g{{ end }}",
			},
			`f: hostname="shop.example.com"; g: banner="banner"`,
		},
		"a false that is printed and is a switch": {
			fixture{
				values: "{hostNetwork: false, logToFile: false}",
				template: "{{ if .Values.hostNetwork }}\nhostNetwork: {{ .Values.hostNetwork }}\nFAULT f{{ end }}\n" +
					"{{ if .Values.logToFile }}\ndata:\n  logToFile: {{ .Values.logToFile }}\nFAULT g{{ end }}",
			},
			"f: hostNetwork=true; g: logToFile=true",
		},
		"a switch in a mapping that tpl is given": {
			fixture{
				values: "{a: {debug: false}, b: {debug: false}}",
				template: "{{ tpl (toYaml .Values.a) . }}{{ if .Values.a.debug }}FAULT f{{ end }} " +
					"{{ range .Values.b }}{{ tpl (toString .) $ }}{{ end }}{{ if .Values.b.debug }} FAULT g{{ end }}",
			},
			"f: a.debug=true; g: b.debug=true",
		},
		"past a required value": {
			fixture{
				values:   "a: false\nbucket: \"\"\n# bucket: backups\n",
				template: `{{ if .Values.a }}{{ required "give one" .Values.bucket }} FAULT f{{ end }}`,
			},
			`f: a=true bucket="backups"`,
		},
		"past a refusal": {
			fixture{
				values:   "{a: false, b: false}",
				template: `{{ if .Values.a }}{{ if not .Values.b }}{{ fail "a needs b" }}{{ end }}FAULT f{{ end }}`,
			},
			"f: a=true b=true",
		},
		"past a schema that refuses the defaults": {
			fixture{
				values:   `{mode: "", a: false}`,
				schema:   `{"properties": {"mode": {"enum": ["single"]}}}`,
				template: "{{ .Values.mode }} {{ if .Values.a }}FAULT f{{ end }}",
			},
			`f: a=true mode="single"`,
		},
		"past a default that tpl fails on": {
			fixture{
				values: `{a: false, scrape: {enabled: true, port: "{{ include \"gone\" . }}"}}`,
				template: `{{ range (pick .Values "scrape") }}{{ if .enabled }}{{ tpl .port $ }}{{ end }}{{ end }}` +
					`{{ if .Values.a }}FAULT f{{ end }}`,
			},
			"f: a=true scrape.enabled=false",
		},
		"past a template that fails": {
			fixture{
				values:   "{a: false, b: true}",
				template: "{{ if .Values.a }}{{ if .Values.b }}{{ include \"gone\" . }}{{ end }}FAULT f{{ end }}",
			},
			"f: a=true b=false; render: a=true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, fault := range test.search(t).Faults {
				got = append(got, fault.Name+": "+describe(fault.Variant))
			}
			slices.Sort(got)
			if strings.Join(got, "; ") != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestBranchesAreCounted(t *testing.T) {
	result := fixture{values: "a: false", template: "{{ if .Values.a }}a{{ end }}{{ if false }}b{{ end }}"}.search(t)
	if result.Taken != 3 || result.Branches != 4 || result.OutOfSteps {
		t.Errorf("got %+v", result)
	}
}

// manySwitches returns a chart in which every seventh switch causes a fault.
func manySwitches(count int) (f fixture) {
	for i := range count {
		f.values += fmt.Sprintf("s%d: false\n", i)
		mark := ""
		if i%7 == 0 {
			mark = "FAULT"
		}
		f.template += fmt.Sprintf("{{ if .Values.s%d }}%s f%d{{ end }}\n", i, mark, i)
	}
	return f
}

func TestStepsEndTheSearchAlikeOnAnyNumberOfCores(t *testing.T) {
	chart, try := manySwitches(100).load(t)
	costly := func(v Variant) Outcome {
		outcome := try(v)
		outcome.Trace.Steps = int(maxSteps[urgent] / 40)
		return outcome
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone, _ := Search(t.Context(), chart, costly)
	runtime.GOMAXPROCS(8)
	if sideBySide, _ := Search(t.Context(), chart, costly); !reflect.DeepEqual(alone, sideBySide) {
		t.Errorf("one core gives %+v, and eight give %+v", alone, sideBySide)
	}
	if !alone.OutOfSteps || alone.Tried >= 100 || len(alone.Faults) == 0 {
		t.Errorf("got %+v", alone)
	}
}

func TestHeavyTemplateIsLeftOutOfMostVariants(t *testing.T) {
	f := manySwitches(20)
	f.values += "dashboards: true\n"
	f.template += "{{ if .Values.dashboards }}{{ range until 30000 }}.{{ end }}{{ end }}"
	chart, try := f.load(t)
	var heavy atomic.Int32
	result, _ := Search(t.Context(), chart, func(v Variant) Outcome {
		outcome := try(v)
		if outcome.Trace.Steps > heavySteps {
			heavy.Add(1)
		}
		return outcome
	})
	if len(result.Faults) != 3 || describe(result.Faults[0].Variant) != "s0=true" || heavy.Load() > 10 {
		t.Errorf("got %+v with %d heavy variants", result, heavy.Load())
	}
}

func TestChangesOfDifferentFilesShareARendering(t *testing.T) {
	const count = 48
	var f fixture
	for i := range count {
		f.values += fmt.Sprintf("mode%d: plain\n", i)
		f.template += fmt.Sprintf("{{ if eq .Values.mode%d \"tls\" }}tls{{ end }}\n---\n", i)
	}
	f.template += `{{ if eq .Values.last "tls" }}{{ if .Values.verify }}FAULT f{{ end }}{{ end }}`
	f.values += "last: plain\nverify: false\n"
	result := f.search(t)
	if len(result.Faults) != 1 || describe(result.Faults[0].Variant) != `last="tls" verify=true` {
		t.Errorf("got %+v", result.Faults)
	}
	if result.Taken != result.Branches || result.Tried > count/2 {
		t.Errorf("%d variants took %d of %d branches", result.Tried, result.Taken, result.Branches)
	}
}

func TestSearchEndsWithItsContext(t *testing.T) {
	chart, try := manySwitches(100).load(t)
	ctx, cancel := context.WithCancel(t.Context())
	result, err := Search(ctx, chart, func(v Variant) Outcome {
		cancel()
		return try(v)
	})
	if !errors.Is(err, context.Canceled) || result.Tried > 1 {
		t.Errorf("got %v after %d variants", err, result.Tried)
	}
}

func TestShrinkingSaysThatItsStepsRanOut(t *testing.T) {
	chart, try := fixture{values: "a: false", template: "{{ if .Values.a }}a{{ end }}"}.load(t)
	s := newSearch(t.Context(), chart, func(v Variant) Outcome {
		outcome := try(v)
		outcome.Trace.Steps = shrinkingSteps
		return outcome
	})
	for i := range batchSize + 1 {
		name := fmt.Sprint("f", i)
		s.faultNames = append(s.faultNames, name)
		s.faults[name] = &trial{Variant: longestName}
	}
	if faults, allShrunk := s.shrinkFaults(); allShrunk || len(faults) != batchSize+1 {
		t.Errorf("got %d faults, all shrunk: %v", len(faults), allShrunk)
	}
}

func TestMountKeepsItsVolume(t *testing.T) {
	mounts := Setting{Path: []string{"mounts"}, Value: "m"}
	volumes := Setting{Path: []string{"volumes"}, Value: "v", owner: mounts.Path}
	var got []string
	for _, part := range variantOf(mounts, Setting{Path: []string{"on"}, Value: true}, volumes).parts() {
		got = append(got, describe(part))
	}
	if want := []string{`mounts="m" volumes="v"`, "on=true"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPathsLike(t *testing.T) {
	chart, _ := fixture{
		values:   "{a: {tls: true}, b: {probe: {}}, list: [{x: 1}], none: [], text: t, apps: {p: {}, q: {}}}",
		template: "{{ range .Values.apps }}{{ .tls }}{{ end }}",
	}.load(t)
	for pattern, want := range map[string]string{
		"a.new":      "[[a new]]",
		"*.tls":      "[[a tls]]",
		"b.*.tls":    "[]",
		"*.new":      "[]",
		"apps.*":     "[[apps p] [apps q]]",
		"apps.*.tls": "[[apps p tls]]",
		"list.*.y":   "[[list * y]]",
		"none.*.y":   "[]",
		"text.key":   "[]",
		"list.key":   "[]",
	} {
		if got := fmt.Sprint(chart.pathsLike(strings.Split(pattern, "."), chart.Values)); got != want {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
}
