package report

import (
	"cmp"
	"encoding/xml"
	"io"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite struct {
		junitCounts
		Cases  []junitCase `xml:"testcase"`
		Output string      `xml:"system-out,omitempty"`
	} `xml:"testsuite"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// junitCaseOf returns the test case of a finding: failed, skipped if it is unchecked, or else passed with a warning.
func junitCaseOf(f *lint.Finding) junitCase {
	file := printable(f.File)
	c := junitCase{
		Name:  f.Rule + " at " + cmp.Or(printable(locationOf(f)), "the configuration"),
		Class: cmp.Or(file, "slipway"),
		File:  file,
		Line:  f.Line,
	}
	if f.Field != "" {
		c.Name += ", " + printable(f.Field) // viewers merge cases of one name
	}
	message := printableKeeping("\n", f.Message)
	description := printableKeeping("\n", describe(f))
	switch {
	case f.Severity == lint.Error || f.Display.Fails:
		c.Failure = &junitOutcome{Message: message, Type: f.Rule, Text: description}
	case finding.IsUnchecked(f.Rule):
		c.Skipped = &junitOutcome{Message: message}
	default:
		c.Output = "warning: " + description
	}
	return c
}

// writeJUnit writes a test case for each finding, or a single one for a run without findings.
func writeJUnit(w io.Writer, report *lint.Report) error {
	var out junitReport
	suite := &out.Suite
	for i := range report.Findings {
		c := junitCaseOf(&report.Findings[i])
		if c.Failure != nil {
			suite.Failures++
		}
		if c.Skipped != nil {
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, c)
	}
	summary := summaryOf(report.Summary, printable)
	if report.Summary.Explored != nil { // the cases do not show how far exploring got
		suite.Output = summary
	}
	// What went unchecked can fail a run although its findings are turned off.
	if report.Failed && suite.Failures == 0 {
		failure := junitCase{Name: summary, Class: "slipway", Failure: &junitOutcome{Message: summary}}
		suite.Cases = append(suite.Cases, failure)
		suite.Failures = 1
	}
	if suite.Cases == nil {
		suite.Cases = []junitCase{{Name: summary, Class: "slipway"}}
	}
	suite.Name = "slipway"
	suite.Tests = len(suite.Cases)
	out.junitCounts = suite.junitCounts
	text, err := xml.MarshalIndent(out, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}
