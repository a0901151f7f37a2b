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

// writeJUnit gives a test case for each finding, and one for a run without any.
func writeJUnit(w io.Writer, report *lint.Report) error {
	var out junitReport
	suite := &out.Suite
	for i := range report.Findings {
		f := &report.Findings[i]
		file, message, description := plain(f.File), plainKeeping("\n", f.Message), plainKeeping("\n", describe(f))
		c := junitCase{Name: f.Rule + " at " + cmp.Or(plain(locationOf(f)), "the configuration"), Class: cmp.Or(file, "slipway"), File: file, Line: f.Line}
		if f.Field != "" {
			c.Name += ", " + plain(f.Field) // viewers merge cases of one name
		}
		switch {
		case f.Severity == lint.Error || f.Display.Fails:
			c.Failure = &junitOutcome{message, f.Rule, description}
			suite.Failures++
		case finding.IsUnchecked(f.Rule):
			c.Skipped = &junitOutcome{Message: message}
			suite.Skipped++
		default:
			c.Output = "warning: " + description
		}
		suite.Cases = append(suite.Cases, c)
	}
	summary := summaryOf(report.Summary, plain)
	if report.Summary.Explored != nil { // the cases do not tell how far exploring got
		suite.Output = summary
	}
	// What went unchecked can fail a run although its findings are turned off.
	if report.Failed && suite.Failures == 0 {
		suite.Cases, suite.Failures = append(suite.Cases, junitCase{Name: summary, Class: "slipway", Failure: &junitOutcome{Message: summary}}), 1
	}
	if suite.Cases == nil {
		suite.Cases = []junitCase{{Name: summary, Class: "slipway"}}
	}
	suite.Name, suite.Tests = "slipway", len(suite.Cases)
	out.junitCounts = suite.junitCounts
	text, err := xml.MarshalIndent(out, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}
