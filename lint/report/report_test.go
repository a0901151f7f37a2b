package report_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/lint/report"
)

var formats = []string{"text", "json", "sarif", "junit", "github", "markdown", "short"}

const awkwardFile = "a b,c:100%#é.yaml"

func awkward(message string) *lint.Report {
	return &lint.Report{Failed: true, Summary: lint.Summary{Objects: 1, Errors: 1}, Findings: []lint.Finding{
		{Rule: "server/invalid", Severity: lint.Error, Message: message, File: awkwardFile, Line: 3, Column: 5},
	}}
}

func write(t *testing.T, r *lint.Report, format string) string {
	t.Helper()
	var out bytes.Buffer
	if err := report.Write(&out, r, report.Options{Format: format}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func linted(t *testing.T, text string) *lint.Report {
	t.Helper()
	linter, err := lint.New(lint.Config{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := linter.Lint("a.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func TestTextCannotSteerTheTerminal(t *testing.T) {
	line, _, _ := strings.Cut(write(t, awkward("a\x1b[2J\nb\u202ec\u0085"), "text"), "\n")
	equal(t, line, awkwardFile+`:3:5: error: a\x1b[2J\nb\u202ec\u0085 [server/invalid]`)

	out := write(t, linted(t, "{apiVersion: v1, kind: Namespace, metadata: {name: \"\\e[2J\u202e\"}}"), "text")
	if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("the snippet or the notes have a control character: %q", out)
	}
}

func TestNoLineIsAWorkflowCommand(t *testing.T) {
	r := awkward("a")
	r.Findings[0].File = " ::warning::a.yaml"
	update := change("update", ".", "a", edited("::a\nb\n", "::a\nc\n"))
	for _, format := range []string{"text", "short", "markdown"} {
		for line := range strings.Lines(write(t, r, format) + writePlan(t, report.Options{Format: format}, update)) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				t.Errorf("%s has the line %q", format, line)
			}
		}
	}
}

func TestCaretsCountCells(t *testing.T) {
	const text = "apiVersion: v1\nkind: Namespace\nmetadata: {annotations: {a: 日本e\u0301}, 名前: b, name: a}\n"
	lines := strings.Split(write(t, linted(t, text), "text"), "\n")
	equal(t, lines[3], "  | "+strings.Repeat(" ", len("metadata: {annotations: {a: 1234e}, "))+"^^^^")
}

func TestGitHubCommandStaysOneCommand(t *testing.T) {
	line, _, _ := strings.Cut(write(t, awkward("100%0A\r\n::error::forged"), "github"), "\n")
	equal(t, line, "::error file=a b%2Cc%3A100%25#é.yaml,line=3,col=5,title=server/invalid"+
		"::100%250A%0D%0A::error::forged%0Aat a b,c:100%25#é.yaml:3:5")
}

func TestJUnitKeepsText(t *testing.T) {
	var suites struct {
		Case struct {
			File    string `xml:"file,attr"`
			Failure struct {
				Message string `xml:"message,attr"`
				Text    string `xml:",chardata"`
			} `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	const markup = "</failure>\"&amp;]]>\n"
	if err := xml.Unmarshal([]byte(write(t, awkward(markup+"\x00"), "junit")), &suites); err != nil {
		t.Fatal(err)
	}
	equal(t, suites.Case.File, awkwardFile)
	equal(t, suites.Case.Failure.Message, markup+`\x00`)
	equal(t, suites.Case.Failure.Text, markup+`\x00`)
}

func TestJSONKeepsText(t *testing.T) {
	const message = "\"<\\\x00\u2028"
	var read lint.Report
	if err := json.Unmarshal([]byte(write(t, awkward(message), "json")), &read); err != nil {
		t.Fatal(err)
	}
	equal(t, read.Findings[0].Message, message)
}

type sarifLog struct {
	Version string
	Runs    []struct {
		Tool struct {
			Driver struct {
				Rules []struct {
					ID              string
					FullDescription struct{ Text string }
				}
			}
		}
		Invocations []struct {
			ToolExecutionNotifications []struct{ Message struct{ Text string } }
		}
		Results []struct {
			RuleID, Level string
			RuleIndex     int
			Message       struct{ Text string }
			Locations     []struct {
				PhysicalLocation struct {
					ArtifactLocation struct{ URI string }
					Region           *struct{ StartLine, StartColumn int }
				}
			}
		}
	}
}

func sarif(t *testing.T, r *lint.Report) (log sarifLog) {
	t.Helper()
	if err := json.Unmarshal([]byte(write(t, r, "sarif")), &log); err != nil {
		t.Fatal(err)
	}
	return log
}

func TestSARIFStructure(t *testing.T) {
	r := awkward("a")
	r.Findings = append(r.Findings,
		lint.Finding{Rule: "schema/unchecked", Severity: lint.Warning, Message: "b", File: "chart/a.yaml"},
		lint.Finding{Rule: "render/unmatched-setting", Severity: lint.Warning, Message: "c"})
	log := sarif(t, r)
	equal(t, log.Version, "2.1.0")
	rules := log.Runs[0].Tool.Driver.Rules
	results := log.Runs[0].Results
	equal(t, len(rules), len(lint.Rules()))
	for i, result := range results {
		equal(t, result.RuleID, r.Findings[i].Rule)
		equal(t, rules[result.RuleIndex].ID, result.RuleID)
		equal(t, result.Level, string(r.Findings[i].Severity))
	}
	location := results[0].Locations[0].PhysicalLocation
	equal(t, location.ArtifactLocation.URI, "./a%20b,c:100%25%23%C3%A9.yaml")
	equal(t, *location.Region, struct{ StartLine, StartColumn int }{3, 5})
	// Code scanning refuses a result without a file and a line, and results that are null.
	equal(t, results[1].Locations[0].PhysicalLocation.Region.StartLine, 1)
	equal(t, results[2].Locations[0].PhysicalLocation.ArtifactLocation.URI, ".slipway.yaml")
	for _, rule := range rules {
		equal(t, rule.FullDescription.Text == "", false)
	}
	equal(t, sarif(t, &lint.Report{}).Runs[0].Results == nil, false)
}

func TestSARIFFitsCodeScanning(t *testing.T) {
	for _, c := range []struct {
		warnings, errors, keptErrors int
		leftOut                      string
	}{
		{24_997, 2, 2, ""},
		{25_000, 2, 2, ": 3 warnings."},
		{2, 25_000, 24_999, ": 1 error, 2 warnings."},
	} {
		findings := slices.Concat(
			slices.Repeat([]lint.Finding{{Rule: "server/warning", Severity: lint.Warning}}, c.warnings),
			slices.Repeat([]lint.Finding{{Rule: "server/invalid", Severity: lint.Error}}, c.errors),
		)
		run := sarif(t, &lint.Report{Findings: findings}).Runs[0]
		kept := map[string]int{}
		for _, result := range run.Results {
			kept[result.Level]++
		}
		equal(t, len(run.Results), 24_999)
		equal(t, kept["error"], c.keptErrors)
		equal(t, len(run.Invocations) > 0, c.leftOut != "")
		for _, invocation := range run.Invocations {
			equal(t, strings.Contains(invocation.ToolExecutionNotifications[0].Message.Text, c.leftOut), true)
		}
	}
}

func TestSARIFTextIsNoPlaceholderOrLink(t *testing.T) {
	for message, want := range map[string]string{
		"{0} and ${A}":                 "{{0}} and ${{A}}",
		"containers[0].image":          "containers[0].image",
		`[a[0]\](https://example.com)`: `\[a\[0\]\\\](https://example.com)`,
	} {
		equal(t, sarif(t, awkward(message)).Runs[0].Results[0].Message.Text, want)
	}
}

func TestNoFormatShowsASecretValue(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\n"
	for _, text := range []string{
		secret + "data: {password: hunter2!}",
		secret + "data: {pass word: hunter22}",
		secret + "data: hunter2",
		secret + "stringData: {password: [hunter2]}",
		secret + "stringData: {password: hunter2, password: hunter2}",
		secret + "stringData:\n  password: hunter2: a",
		secret + "stringData:\n  password: *hunter2",
		secret + "strngData: {password: hunter2}",
		secret + "type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: hunter2}",
		secret + "type: kubernetes.io/tls\nstringData: {tls.crt: hunter2, tls.key: hunter2}",
		`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "Login"}, "stringData": {"password": "hunter2"}}`,
		"{apiVersion: v1, kind: List, items: " +
			"[{apiVersion: v1, kind: Secret, stringData: {a: hunter2}}, {apiVersion: v1, kind: Pod}]}",
	} {
		r := linted(t, text)
		if len(r.Findings) == 0 {
			t.Errorf("no finding for %q", text)
		}
		leaks := func(format string) bool { return strings.Contains(write(t, r, format), "hunter2") }
		if i := slices.IndexFunc(formats, leaks); i >= 0 {
			t.Errorf("%s shows the value of %q", formats[i], text)
		}
	}
}

func TestShortHasOneLineForEachFinding(t *testing.T) {
	r := awkward("a\nb")
	r.Summary.KubernetesVersion = "1.37"
	r.Findings[0].Help = "left out"
	withoutFile := lint.Finding{Rule: "render/unmatched-setting", Severity: lint.Warning, Message: "c"}
	r.Findings = append(r.Findings, withoutFile)
	equal(t, write(t, r, "short"), awkwardFile+`:3:5: error: a\nb [server/invalid]
warning: c [render/unmatched-setting]
1 object checked against Kubernetes 1.37: 1 error, 0 warnings, 0 unchecked
`)
}
