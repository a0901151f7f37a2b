package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/lint/report"
)

func change(action, unit, name string, fields ...finding.FieldChange) lint.Change {
	resource := &finding.Resource{Kind: "ConfigMap", Name: name}
	return lint.Change{Action: action, Unit: unit, Resource: resource, Fields: fields}
}

func ofKind(kind string, c lint.Change) lint.Change {
	c.Resource.Kind = kind
	return c
}

func quoted(text string) json.RawMessage {
	value, _ := json.Marshal(text)
	return value
}

func edited(before, after string) finding.FieldChange {
	return finding.FieldChange{Field: "data.a", Old: quoted(before), New: quoted(after)}
}

func writePlan(t *testing.T, options report.Options, changes ...lint.Change) string {
	t.Helper()
	var out bytes.Buffer
	r := &lint.Report{Summary: lint.Summary{Objects: len(changes), KubernetesVersion: "1.37"}}
	if err := report.WritePlan(&out, r, changes, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// fieldText is what the text format shows below a changed object, without the indentation.
func fieldText(t *testing.T, field finding.FieldChange) string {
	t.Helper()
	_, text, _ := strings.Cut(writePlan(t, report.Options{}, change("update", "", "a", field)), "\n    ")
	text, _, _ = strings.Cut(text, "\n\n")
	return strings.ReplaceAll(text, "\n        ", "\n")
}

func TestUnitsHaveHeadings(t *testing.T) {
	changes := []lint.Change{
		change("unchanged", ".", "a"),
		change("create", "pro\nd", "b"),
		change("delete", "pro\nd", "c"),
	}
	const first = "Unit: .\n= unchanged ConfigMap a\n\n"
	const second = "+ create    ConfigMap b\n- delete    ConfigMap c\n\n"
	listed := func(options report.Options, changes []lint.Change) string {
		text := writePlan(t, options, changes...)
		return text[:strings.LastIndex(text, "\n\n")+2]
	}
	equal(t, listed(report.Options{}, changes), first+"Unit: pro\\nd\n"+second)
	equal(t, listed(report.Options{OnlyChanges: true}, changes), "Unit: pro\\nd\n"+second)
	equal(t, listed(report.Options{}, changes[1:]), second)
}

func TestOnlyChangesKeepsTheCounts(t *testing.T) {
	changes := []lint.Change{change("unchanged", "calm", "steady"), change("create", "busy", "added")}
	counts := map[string]string{"text": "1 unchanged", "markdown": "1 unchanged", "json": `"unchanged": 1`}
	for format, count := range counts {
		out := writePlan(t, report.Options{Format: format, OnlyChanges: true}, changes...)
		equal(t, strings.Contains(out, "steady") || strings.Contains(out, "calm"), false)
		equal(t, strings.Contains(out, "added") && strings.Contains(out, "busy") && strings.Contains(out, count), true)
	}
	out := writePlan(t, report.Options{Format: "json", OnlyChanges: true}, changes[0])
	equal(t, strings.Contains(out, `"changes": []`), true)
}

func TestLineDiff(t *testing.T) {
	for name, test := range map[string]struct {
		field finding.FieldChange
		want  string
	}{
		"one line": {edited("a\n", "b\n"), `~ data.a: "a\n" -> "b\n"`},
		"equal":    {edited("a\nb", "a\nb"), `~ data.a: "a\nb" -> "a\nb"`},
		"not text": {
			finding.FieldChange{Field: "a", Old: []byte("null"), New: quoted("a\nb")},
			`~ a: null -> "a\nb"`,
		},
		"added":          {finding.FieldChange{Field: "a", New: quoted("a\nb")}, "+ a:\n+ a\n+ b"},
		"removed":        {finding.FieldChange{Field: "a", Old: quoted("a\nb\n")}, "- a:\n- a\n- b"},
		"appended":       {edited("a", "a\nb"), "~ data.a:\n  a\n+ b"},
		"last break":     {edited("a\nb\n", "a\nb"), "~ data.a:\n  a\n- b\n+ b\n\\ no line break at the end"},
		"control":        {edited("\ta\nb\n", "\ta\nb\x1b\r\n"), "~ data.a:\n  \ta\n- b\n+ b\\x1b\\r"},
		"distant before": {edited("1\n2\n3\n4\na\n", "1\n2\n3\n4\n"), "~ data.a:\n\\ 2 unchanged lines\n  3\n  4\n- a"},
		"distant after":  {edited("a\n1\n2\n3\n4\n", "1\n2\n3\n4\n"), "~ data.a:\n- a\n  1\n  2\n\\ 2 unchanged lines"},
		"two edits": {
			edited("a\n1\n2\n3\n4\n5\n6\n", "1\n2\n3\n4\n5\n6\nb\n"),
			"~ data.a:\n- a\n  1\n  2\n\\ 2 unchanged lines\n  5\n  6\n+ b",
		},
	} {
		t.Run(name, func(t *testing.T) { equal(t, fieldText(t, test.field), test.want) })
	}
}

func TestJSONKeepsBothTextsWhole(t *testing.T) {
	var read struct{ Changes []lint.Change }
	out := writePlan(t, report.Options{Format: "json"}, change("update", "", "a", edited("a\nb\n", "a\nc\n")))
	if err := json.Unmarshal([]byte(out), &read); err != nil {
		t.Fatal(err)
	}
	field := read.Changes[0].Fields[0]
	equal(t, string(field.Old)+string(field.New), `"a\nb\n""a\nc\n"`)
}

func TestLineDiffOfALongTextShowsOnlyItsEdits(t *testing.T) {
	var before, after strings.Builder
	for i := range 50_000 {
		fmt.Fprintln(&before, "line", i)
		if i%1000 == 0 {
			after.WriteString("edited ")
		}
		fmt.Fprintln(&after, "line", i)
	}
	text := fieldText(t, edited(before.String(), after.String()))
	equal(t, strings.Count(text, "\n- "), 50)
	equal(t, strings.Count(text, "\n+ "), 50)
}

func TestLineDiffLeadsFromOldToNew(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	randomText := func(kinds int) string {
		var text strings.Builder
		for range 2 + random.IntN(600) {
			fmt.Fprintln(&text, random.IntN(kinds))
		}
		return text.String()
	}
	for range 200 {
		kinds := 2 + random.IntN(50)
		before, after := randomText(kinds), randomText(kinds)
		rest := strings.SplitAfter(before, "\n")
		var result []string
		for _, line := range strings.Split(fieldText(t, edited(before, after)), "\n")[1:] {
			sign, text := line[0], line[2:]+"\n"
			switch sign {
			case '+':
				result = append(result, text)
			case '\\':
				var skipped int
				if _, err := fmt.Sscan(text, &skipped); err != nil {
					t.Fatal(err)
				}
				result = append(result, rest[:skipped]...)
				rest = rest[skipped:]
			case ' ':
				result = append(result, text)
				fallthrough
			default:
				equal(t, text, rest[0])
				rest = rest[1:]
			}
		}
		equal(t, strings.Join(rest, ""), "")
		equal(t, strings.Join(result, ""), after)
	}
}
