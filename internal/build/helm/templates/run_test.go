package templates

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

const entryName = "till/templates/a.yaml"

func sampleValues() common.Values {
	return common.Values{"Values": map[string]any{
		"name": "till", "count": 3.0, "none": nil, "ports": []any{80.0, "web"},
		"labels": map[string]any{"b": "2", "a": "1"}, "text": "{{ .Values.name | upper }}",
	}}
}

func sampleChart() *chart.Chart { return &chart.Chart{Metadata: &chart.Metadata{Name: "till"}} }

func execute(t testing.TB, text string, stubs Stubs) (*Result, *Failure) {
	scope, err := Scope(sampleChart(), sampleValues())
	if err != nil {
		t.Fatal(err)
	}
	entry := Entry{File: NewFile("a.yaml", text), Name: entryName, BasePath: "till/templates", Scope: scope}
	return Run(context.Background(), []Entry{entry}, Options{Stubs: stubs})
}

// FuzzMarksChangeNothing compares the output of marked templates with that of Helm's engine,
// and each piece with the text of its node.
//
//nolint:lll // each seed is one template
func FuzzMarksChangeNothing(f *testing.F) {
	for _, seed := range []string{
		"a: {{ .Values.name }}\nb: {{ .Values.absent }}{{ .Values.none }} {{ .Values.ports }} {{ .Values.labels }} {{ .Template.Name }}",
		"{{- range $i, $p := .Values.ports }}\n- {{ $i }}{{ if eq $i 1 }}{{ break }}{{ end }}{{ else }}none{{ end -}}\n",
		"{{ with .Values.absent }}a{{ else with .Values.name }}{{ . }}{{ else }}c{{ end }}{{ range .Values.ports }}{{ end }}",
		`{{ define "x" }}k: {{ .absent }}{{ end }}{{ include "x" .Values | upper }} {{ template "x" .Values }} {{ block "y" 1 }}{{ . }}{{ end }}`,
		`{{ define "x" }}a{{ end }}{{ define "x" }} {{ end }}{{ tpl "{{ define \"x\" }}b{{ end }}{{ include \"x\" . }}" . }}{{ include "x" . }}`,
		"{{ tpl .Values.text . }} {{ toYaml .Values | nindent 2 }} {{ toToml .Values.labels }} {{ fromYamlArray `[1]` }} {{ (fromYaml `[`).Error }}",
		`{{ merge (dict "a" (dict "b" 1)) .Values (dict "a" (dict "c" 2)) | toJson }} {{ concat .Values.ports (list 1) | uniq | join "," }}`,
		`{{ $_ := set . "self" . }}{{ (merge (dict) .).self.Values.name }} {{ omit . "self" "Chart" | len }} {{ append (list) . | len }}`,
		`{{ printf "%5.1f %s" .Values.count .Values.none }} {{ regexReplaceAll "l+" .Values.name "$0$0" }} {{ toDate "2006" "2021" | unixEpoch | len }}`,
		`{{ eq .Values.name "a" "till" }} {{ ne .Values.count 3.0 }} {{ eq .Values.none nil }} {{ eq .Values.labels .Values.absent }} {{ eq (index "a" 0) 97 }} {{ 1 | eq (int64 1) }}`,
		`{{ eq .Values.absent "" }} {{ eq true true }} {{ eq .Values.ports nil }} {{ range $k, $v := .Values.labels }}{{ $k }}{{ end }}{{ range .Values.none }}{{ else }}none{{ end }}{{ range .Values.absent }}{{ end }}`,
		`{{ lookup "v1" "Pod" "" "" }} {{ .Chart.Name }} {{ .Files.Get "absent" }} {{ required "r" 0 }}`,
	} {
		if _, failure := execute(f, seed, FirstStubs); failure != nil {
			f.Errorf("%s: %v", seed, failure)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		result, failure := execute(t, text, FirstStubs)
		if failure != nil {
			if failure.File == nil || failure.Offset > len(failure.File.Text) {
				t.Fatalf("%+v has no position", failure)
			}
			return
		}
		isUnordered := strings.Contains(text, "keys") || strings.Contains(text, "values")
		if len(result.StubbedCalls) > 0 || isUnordered || strings.Contains(text, "\x00") {
			return
		}
		output := result.Outputs[entryName]
		theirs := sampleChart()
		theirs.Templates = []*common.File{{Name: "templates/a.yaml", Data: []byte(text)}}
		want, err := engine.Engine{}.RenderWithContext(context.Background(), theirs, sampleValues())
		hasAddress := strings.Contains(output.Text, "0x") // which differs between runs
		if err != nil || output.Text != want[entryName] && !hasAddress {
			t.Fatalf("got %q, and Helm %q, %v", output.Text, want[entryName], err)
		}
		end := 0
		for _, piece := range output.Pieces {
			written := output.Text[piece.From:piece.To]
			isVerbatim := piece.Node.IsLiteral() && !strings.Contains(text, noValue)
			fromNode := piece.Node.File.Text[piece.Node.Offset():]
			if piece.From != end || isVerbatim && !strings.HasPrefix(fromNode, written) {
				t.Fatalf("%q is not what the node at %d wrote", written, piece.Node.Offset())
			}
			end = piece.To
		}
		if strings.TrimSpace(output.Text[end:]) != "" {
			t.Fatalf("no node wrote %q", output.Text[end:])
		}
	})
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		text    string
		kind    FailureKind
		line    int
		message string
		looksUp bool
	}{
		{"a\n{{ if }}{{ end }}", Syntax, 2, "missing value for if", false},
		{"a\n{{ 1 \n\n", Syntax, 2, "unclosed action", false},
		{"\n\n{{ env `HOME` }}", Syntax, 3, `there is no function "env"`, false},
		{"{{ $d := dict }}\n{{ eq $d (set $d `self` $d) }}", Execution, 2, "non-comparable type", false},
		{"{{ $d := dict }}\n{{ ne (list (set $d `self` $d)) $d }}", Execution, 2, "incompatible types", false},
		{"\n{{ eq .Values.count 3 }}", Execution, 2, "incompatible types for comparison: float64 and int", false},
		{"\n{{ range .Values.name }}{{ end }}", Execution, 2, "at .Values.name: range can't iterate over till", false},
		{"\n{{ .Values.a.b }}", Execution, 2, ".Values.a has no value, so .Values.a.b cannot be read", false},
		{"{{ define `x` }}\n{{ div 1 0 }}{{ end }}\n{{ include `x` . }}", Execution, 2, "divide by zero", false},
		{"\n{{ tpl `{{ required \"name it\" .Values.a }}` . }}", Refusal, 2, "name it", false},
		{"{{ $s := lookup `v1` `Secret` `a` `b` }}\n{{ $s.data.key }}", Execution, 2, "has no value", true},
		{"{{ if not (lookup `v1` `Secret` `a` `b`) }}\n{{ fail `make it` }}{{ end }}", Refusal, 2, "make it", true},
	} {
		_, failure := execute(t, c.text, FirstStubs)
		if failure == nil {
			t.Errorf("%q does not fail", c.text)
			continue
		}
		line := 1 + strings.Count(c.text[:failure.Offset], "\n")
		_, looksUp := failure.AsksCluster()
		hasMessage := strings.Contains(failure.Message, c.message)
		if failure.Kind != c.kind || line != c.line || !hasMessage || looksUp != c.looksUp {
			t.Errorf("%q: line %d, %+v", c.text, line, failure)
		}
	}
}

func TestLimits(t *testing.T) {
	endless := func(body string) string { return "{{ range 1000000000000 }}" + body + "{{ end }}" }
	for text, want := range map[string]*Failure{
		endless(""):                                                  errTooLong,
		endless("\n---\n---\n---"):                                   errTooLong,
		endless(`{{ $_ := $.Files.Glob "*" }}`):                      errTooLong,
		strings.Repeat("{{1}}", MaxSteps/parseSteps+1):               errTooLong,
		endless(strings.Repeat("x", 9999)):                           errTooLargeObject,
		`{{ repeat 1000000000 "x" }}`:                                errTooLarge,
		`{{ until 1000000000 }}`:                                     errTooLarge,
		`{{ until 100000 | uniq }}`:                                  errTooLarge,
		`{{ printf (repeat 999 "%999999d") }}`:                       errTooLarge,
		`{{ $s := repeat 50000 "x" }}{{ regexReplaceAll "" $s $s }}`: errTooLarge,
		`{{ $l := repeat 9999 "x" }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ $l }}`:             errTooLarge,
		`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`:                             errTooDeep,
		`{{ define "a" }}{{ template "a" . }}{{ end }}{{ template "a" . }}`:                           errTooDeep,
		`{{ $_ := set . "t" "{{ tpl .t . }}" }}{{ tpl .t . }}`:                                        errTooDeep,
		`{{ $m := split "" (repeat 9999 "x") }}` + endless("{{ range $m }}{{ break }}{{ end }}"):      errTooLong,
		`{{ $d := dict }}{{ set $d "self" $d }}`:                                                      errEndless,
		`{{ $d := dict }}{{ set $d "self" $d | toYaml }}`:                                             errEndless,
		`{{ $d := dict "a" (dict) }}{{ merge $d.a $d $d | len }}`:                                     errEndless,
		`{{ $d := dict }}{{ set $d "self" $d | merge $d | len }}`:                                     errEndless,
		`{{ $d := dict }}{{ merge (dict "a" $d "b" $d) (dict "a" (dict "k" $d) "b" (dict "k" $d)) }}`: errEndless,
		`{{ $_ := set .Values "self" .Values }}{{ merge .Values .Values | len }}`:                     errEndless,
		`{{ $d := dict }}{{ dict (set $d "self" $d) 1 | len }}`:                                       errEndless,
	} {
		if _, failure := execute(t, text, FirstStubs); failure == nil || failure.Message != want.Message {
			t.Errorf("%.80q: got %v, want %v", text, failure, want)
		}
	}
	const inSequence = `{{ define "a" }}{{ end }}{{ range 5000 }}{{ template "a" }}{{ end }}`
	if _, failure := execute(t, inSequence, FirstStubs); failure != nil {
		t.Errorf("template actions that follow each other count as nested: %v", failure)
	}
}

// countdown is a context that counts how often it is asked, and is cancelled from some time on.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestACancelledRunTakesNoFurtherStep(t *testing.T) {
	const endless = "{{ range 1000000000000 }}"
	for _, text := range []string{
		endless + "{{ end }}",
		endless + "text{{ end }}",
		endless + "{{ $_ := toYaml 1 }}{{ end }}",
		`{{ define "a" }}` + endless + `{{ end }}{{ end }}{{ include "a" . }}`,
		`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`,
		`{{ tpl "` + endless + `{{ end }}" . }}`,
	} {
		ctx := &countdown{Context: t.Context(), left: 100}
		entry := Entry{File: NewFile("a.yaml", text), Name: entryName, Scope: map[string]any{}}
		_, failure := Run(ctx, []Entry{entry}, Options{Stubs: FirstStubs})
		// Each step asks, so a run that went on would have asked again.
		if failure == nil || failure.Kind == OverLimit || ctx.left != -1 {
			t.Errorf("%s: got %v, after %d answers that it is cancelled", text, failure, -ctx.left)
		}
	}
}

func TestStubsAreFixedAndDifferBetweenSets(t *testing.T) {
	for _, call := range []string{
		"randAlphaNum 1", "randAlpha 4", "randAscii 4", "randNumeric 1", "randBytes 4", "randInt 0 2",
		"uuidv4", `shuffle "ab"`,
		`bcrypt "a"`, `htpasswd "a" "b"`, `encryptAES "a" "b"`, `genPrivateKey "rsa"`, `(genCA "a" 1).Cert`,
		`(genSignedCert "a" nil nil 1 (genCA "b" 1)).Key`, "now", `date "2006" "never"`, "ago 0", `htmlDate (now)`,
	} {
		var texts []string
		for _, stubs := range []Stubs{FirstStubs, FirstStubs, SecondStubs} {
			result, failure := execute(t, "{{ "+call+" }}", stubs)
			if failure != nil || len(result.StubbedCalls) == 0 {
				t.Fatalf("%s: %v, or no stubbed call was noted", call, failure)
			}
			texts = append(texts, result.Outputs[entryName].Text)
		}
		if texts[0] != texts[1] || texts[0] == texts[2] {
			t.Errorf("%s gives %q", call, texts)
		}
	}
}

func TestNamesFollowVariablesAndDots(t *testing.T) {
	const text = `{{ $other := .Values.count }}{{ $all := .Values.labels }}{{ with $all }}{{ index . "a" }}{{ end }}`
	result, _ := execute(t, text, FirstStubs)
	names := Names{}
	names.AddNode(result.Outputs[entryName].Pieces[0].Node)
	if got := slices.Sorted(maps.Keys(names)); !slices.Equal(got, []string{"Values", "a", "labels"}) {
		t.Errorf("got %q", got)
	}
}
