package settle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// rules are made-up rules, keyed by the value that breaks them.
var rules = map[string]*finding.Rule{
	"wrong":  {Name: "test/wrong", Severity: finding.Error},
	"poor":   {Name: "test/poor", Severity: finding.Warning},
	"unseen": {Name: "test/unchecked", Severity: finding.Warning},
}

func pod(name, rest string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + "}\n" + rest
}

func newUnit(name string, built unit.Built) *unit.Unit {
	return &unit.Unit{Built: built, Placement: unit.Placement{Name: name}}
}

func plain(file, text string) *unit.Unit {
	return newUnit(".", unit.FromSource(yamltext.NewText(file, []byte(text)), nil))
}

// overlay returns a unit that builds the base's only object, two lines further down.
func overlay(name, base string) *unit.Unit {
	object := manifest.NewBatch(yamltext.NewText("base.yaml", []byte(base))).Objects()[0]
	locate := func(at unit.Field) finding.Location {
		return object.Location(yamlnode.PathOf(at.Steps).From(object.Node))
	}
	return newUnit(name, unit.FromSource(yamltext.NewText(name, []byte("\n\n"+base)), unit.MapFunc(locate)))
}

// judged returns the Input that linting the units by those rules would give.
func judged(units ...*unit.Unit) Input {
	in := Input{Units: units, Policy: stage.Policy{FailOn: "error", Severities: map[string]finding.Severity{}}}
	for _, rule := range rules {
		in.Policy.Severities[rule.Name] = rule.Severity
	}
	for _, u := range units {
		for _, object := range u.Documents().Objects() {
			outcome := stage.Outcome{Unit: u}
			yamlnode.Walk(object.Node, func(_ string, n *yaml.Node) bool {
				if rule := rules[n.Value]; rule != nil {
					outcome.Findings = append(outcome.Findings, object.Finding(rule, n, "it is %s", n.Value))
				}
				return true
			})
			in.Judgement.Objects++
			in.Judgement.Outcomes = append(in.Judgement.Outcomes, outcome)
		}
	}
	return in
}

// check settles the input, and compares its findings.
func check(t *testing.T, in Input, want ...string) Result {
	t.Helper()
	result, err := Settle(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range result.Findings {
		got = append(got, fmt.Sprintf("%s:%d %s %s", f.File, f.Line, f.Severity, f.Field))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	return result
}

func TestSeveritiesAndExemptions(t *testing.T) {
	const rule = "test/wrong"
	override := func(file string, severity finding.Severity) stage.Override {
		covers := func(path string) bool { return path == file }
		return stage.Override{Covers: covers, Severities: map[string]finding.Severity{rule: severity}}
	}
	for _, c := range []struct {
		name, text string
		adjust     func(*Input)
		want       []string
	}{
		{name: "the default", want: []string{"a.yaml:4 error spec"}},
		{
			name:   "a setting",
			adjust: func(in *Input) { in.Policy.Severities[rule] = finding.Warning },
			want:   []string{"a.yaml:4 warning spec"},
		},
		{
			name: "the last override of the file",
			adjust: func(in *Input) {
				in.Policy.Overrides = []stage.Override{
					override("a.yaml", finding.Off),
					override("a.yaml", finding.Warning),
					override("b.yaml", finding.Off),
				}
			},
			want: []string{"a.yaml:4 warning spec"},
		},
		{name: "an excluded file", adjust: func(in *Input) { in.Excludes = func(string) bool { return true } }},
		{
			name: "a comment",
			text: pod("a", "# slipway:ignore test/*\nspec: {a: wrong}\nstatus: wrong\n"),
			want: []string{"a.yaml:6 error status"},
		},
		{
			name: "an annotation",
			text: pod("a, annotations: {slipway.dev/ignore: test/wrong}", "spec: wrong\nstatus: poor\n"),
			want: []string{"a.yaml:5 warning status"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.text == "" {
				c.text = pod("a", "spec: wrong\n")
			}
			in := judged(plain("a.yaml", c.text))
			if c.adjust != nil {
				c.adjust(&in)
			}
			check(t, in, c.want...)
		})
	}
}

func TestWhatFailsARun(t *testing.T) {
	for value, want := range map[string][]string{
		"fine":   nil,
		"poor":   {"warning"},
		"unseen": {"unchecked", "warning"},
		"wrong":  {"error", "unchecked", "warning"},
	} {
		for _, level := range []string{"error", "unchecked", "warning"} {
			in := judged(plain("a.yaml", pod("a", "spec: "+value+"\n")))
			in.Policy.FailOn = level
			if result, err := Settle(t.Context(), in); err != nil || result.Failed != slices.Contains(want, level) {
				t.Errorf("a value that is %s, at the level %s: failed is %t, %v", value, level, result.Failed, err)
			}
		}
	}
}

func TestASilencedErrorLeavesItsObjectUnchecked(t *testing.T) {
	in := judged(plain("a.yaml", pod("a", "spec: wrong\n")))
	in.Judgement.Outcomes[0].CutShort = true
	if got := check(t, in, "a.yaml:4 error spec").Summary; got != (finding.Summary{Objects: 1, Errors: 1}) {
		t.Errorf("with the error, the summary is %+v", got)
	}
	in.Policy.Severities["test/wrong"] = finding.Off
	if got := check(t, in).Summary; got != (finding.Summary{Objects: 1, Unchecked: 1}) {
		t.Errorf("without the error, the summary is %+v", got)
	}
}

func TestFindingsAreInTheOrderOfTheText(t *testing.T) {
	in := judged(plain("a.yaml", pod("a", "spec: poor\nstatus: wrong\n")), plain("b.yaml", pod("b", "spec: poor\n")))
	slices.Reverse(in.Judgement.Outcomes[0].Findings)
	slices.Reverse(in.Judgement.Outcomes)
	in.Others = []finding.Finding{finding.New(rules["wrong"], "about the whole run")}
	check(t, in, "a.yaml:4 warning spec", "a.yaml:5 error status", "b.yaml:4 warning spec", ":0 error ")
}

func TestAFaultOfABaseIsReportedOnceOnItsOwnLine(t *testing.T) {
	base := pod("a", "spec: wrong\n")
	result := check(t, judged(overlay("dev", base), overlay("prod", base)), "base.yaml:4 error spec")
	var got []string
	for _, o := range result.Occurrences() {
		got = append(got, fmt.Sprint(o.Unit.Name, " ", o.Reported))
	}
	if want := []string{"dev 0", "prod -1"}; !slices.Equal(got, want) {
		t.Errorf("the occurrences are %q, want %q", got, want)
	}
}

func TestOnlyPublicTextIsShown(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {password: wrong}\n"
	for _, c := range []struct{ text, field, excerpt, message string }{
		{pod("a", "spec: wrong\n"), "spec", "spec: wrong", "it is wrong"},
		{pod("a", "password: wrong\n"), "password", "", "it is ***"},
		{pod("a", "spec: {a: wrong, token: t0p-s3cret}\n"), "spec.a", "", "it is wrong"},
		{secret, "stringData.password", "", "it is ***"},
	} {
		f := check(t, judged(plain("a.yaml", c.text)), "a.yaml:4 error "+c.field).Findings[0]
		if f.Display.Excerpt.Text != c.excerpt || f.Message != c.message {
			t.Errorf("%s: shows %q and says %q", c.field, f.Display.Excerpt.Text, f.Message)
		}
	}
}

func TestABaselineLeavesOutWhatIsOld(t *testing.T) {
	inFile := func(file, text string) []*unit.Unit { return []*unit.Unit{plain(file, text)} }
	faulty := pod("a", "spec: wrong\n")
	for _, c := range []struct {
		name          string
		before, after []*unit.Unit
		want          []string
		old           int
	}{
		{name: "a moved line", before: inFile("a.yaml", faulty), after: inFile("a.yaml", "# new\n"+faulty), old: 1},
		{name: "a renamed file", before: inFile("a.yaml", faulty), after: inFile("b.yaml", faulty), old: 1},
		{
			name:   "a copy in another file",
			before: inFile("a.yaml", faulty),
			after:  []*unit.Unit{plain("a.yaml", faulty), plain("b.yaml", faulty)},
			want:   []string{"b.yaml:4 error spec"},
			old:    1,
		},
		{
			name:   "another object",
			before: inFile("a.yaml", faulty),
			after:  inFile("a.yaml", pod("b", "spec: wrong\n")),
			want:   []string{"a.yaml:4 error spec"},
		},
		{
			name:   "an item that is put first",
			before: inFile("a.yaml", pod("a", "ports:\n- {port: 80, a: wrong}\n")),
			after:  inFile("a.yaml", pod("a", "ports:\n- {port: 53, a: wrong}\n- {port: 80, a: wrong, b: 1}\n")),
			want:   []string{"a.yaml:5 error ports[0].a"},
			old:    1,
		},
		{
			name:   "a new overlay of an old base",
			before: []*unit.Unit{overlay("prod", faulty)},
			after:  []*unit.Unit{overlay("dev", faulty), overlay("prod", faulty)},
			old:    1,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			in := judged(c.after...)
			in.Baseline = NewBaseline(t.Context(), judged(c.before...))
			if result := check(t, in, c.want...); result.Summary.Old != c.old || result.Failed != (c.want != nil) {
				t.Errorf("%d are old, and failed is %t", result.Summary.Old, result.Failed)
			}
		})
	}
}

func TestACancelledRunHasNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := Settle(ctx, judged(plain("a.yaml", pod("a", "spec: wrong\n"))))
	if !errors.Is(err, context.Canceled) || result.Findings != nil {
		t.Errorf("got %v, %v", result.Findings, err)
	}
}
