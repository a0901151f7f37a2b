package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
)

func warningIn(file, rule, message string) lint.Finding {
	return lint.Finding{Rule: rule, Severity: lint.Warning, File: file, Line: 1, Column: 1, Message: message}
}

func TestWhatAPullResolvesIsFoldedForReaders(t *testing.T) {
	findings := []lint.Finding{{Rule: finding.Unchecked.Name, Severity: lint.Warning, Message: "no schema"}}
	for i := range 6 {
		chart := fmt.Sprintf("chart web-%d", i/2)
		absent := warningIn("apps.yaml", finding.Unchecked.Name, chart+" is not in the cache")
		absent.Line = i + 1
		absent.Display.MissingInput = finding.MissingInput{Name: chart, Remedy: finding.Pull}
		findings = append(findings, absent)
	}
	for format, want := range map[string]int{"text": 1, "markdown": 1, "short": 6, "json": 6} {
		var out strings.Builder
		if err := Write(&out, &lint.Report{Findings: findings}, Options{Format: format}); err != nil {
			t.Fatal(err)
		}
		got := strings.ReplaceAll(out.String(), "`", "")
		counted := strings.Contains(got, "3 charts, repositories or files") &&
			strings.Contains(got, "and 3 other places")
		entries := strings.Count(got, "not in the cache")
		if entries != want || counted != (want == 1) || !strings.Contains(got, "no schema") {
			t.Errorf("%s, want %d entries for the cache:\n%s", format, want, got)
		}
	}
}

func TestRepeatedWarningsAreFoldedAndErrorsAreNot(t *testing.T) {
	var findings []lint.Finding
	for i := range 5 {
		file := fmt.Sprintf("copy-%d.yaml", i)
		refused := lint.Finding{Rule: "server/invalid", Severity: lint.Error, File: file, Line: 2, Message: "refused"}
		findings = append(findings, warningIn(file, "ref/missing-object", "absent"), refused)
	}
	folded := fold(findings)
	const note = "also at copy-1.yaml:1:1, copy-2.yaml:1:1, copy-3.yaml:1:1 and 1 other place, " +
		"which --output short lists"
	if len(folded) != 6 || folded[0].Way != note {
		t.Errorf("got %d findings, and the note %q", len(folded), folded[0].Way)
	}
}

func TestARulesSurplusIsFoldedUnlessItFailsTheRun(t *testing.T) {
	var findings []lint.Finding
	for i := range maxPerRule + 5 {
		findings = append(findings, warningIn("values.yaml", "helm/unread-value", fmt.Sprint("value ", i)))
	}
	findings[len(findings)-1].Help = "advice"
	findings = append(findings, warningIn("a.yaml", "ref/missing-object", "absent"))

	var last []string
	for _, f := range fold(findings)[maxPerRule-2:] {
		last = append(last, f.Message)
	}
	if got, want := strings.Join(last, "; "), "value 8; value 14; absent; 5 more warnings of this rule"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	for i := range findings {
		findings[i].Display.Fails = true
	}
	if got := len(fold(findings)); got != len(findings) {
		t.Errorf("got %d of %d findings that fail the run", got, len(findings))
	}
}
