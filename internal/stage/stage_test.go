package stage

import (
	"slices"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

var testRule = &finding.Rule{Name: "test/rule", Severity: finding.Warning}

func TestPolicy(t *testing.T) {
	set := func(severity finding.Severity) map[string]finding.Severity {
		return map[string]finding.Severity{testRule.Name: severity}
	}
	in := func(file string, severity finding.Severity) Override {
		covers := func(path string) bool { return file == "*" || path == file }
		return Override{Covers: covers, Severities: set(severity)}
	}
	for _, c := range []struct {
		name   string
		policy Policy
		// inFile is the severity in a.yaml, and nowhere the severity without a location.
		inFile, nowhere finding.Severity
		isOn            bool
	}{
		{"the default", Policy{}, finding.Warning, finding.Warning, true},
		{"a setting", Policy{Severities: set(finding.Off)}, finding.Off, finding.Off, false},
		{
			"an override of all files",
			Policy{Overrides: []Override{in("*", finding.Error)}},
			finding.Error, finding.Warning, true,
		},
		{
			"the last override wins",
			Policy{Overrides: []Override{in("*", finding.Error), in("a.yaml", finding.Off)}},
			finding.Off, finding.Warning, true,
		},
		{
			"on only in another file",
			Policy{Severities: set(finding.Off), Overrides: []Override{in("b.yaml", finding.Error)}},
			finding.Off, finding.Off, true,
		},
	} {
		inFile := c.policy.SeverityIn("a.yaml", testRule)
		nowhere := c.policy.SeverityIn("", testRule)
		isOn := c.policy.IsOnAnywhere(testRule)
		if inFile != c.inFile || nowhere != c.nowhere || isOn != c.isOn {
			t.Errorf("%s: got %s, %s, %t; want %s, %s, %t", c.name, inFile, nowhere, isOn, c.inFile, c.nowhere, c.isOn)
		}
	}
}

func TestAddNamesEachVersionThatJudgedAnObject(t *testing.T) {
	by := func(version string, objects int) Judgement {
		return Judgement{KubernetesVersion: version, Counts: Counts{Objects: objects}}
	}
	for _, c := range []struct{ first, second, want Judgement }{
		{by("1.33", 1), by("1.33", 2), by("1.33", 3)},
		{by("1.33", 1), by("1.34", 2), by("1.33 and 1.34", 3)},
		{by("1.33", 0), by("1.34", 2), by("1.34", 2)},
		{by("1.33", 1), by("1.34", 0), by("1.33", 1)},
		{by("1.33 and 1.34", 2), by("1.34", 1), by("1.33 and 1.34", 3)},
	} {
		got := c.first
		got.Add(c.second)
		if got.KubernetesVersion != c.want.KubernetesVersion || got.Counts != c.want.Counts {
			t.Errorf("%+v and %+v give %+v, want %+v", c.first, c.second, got, c.want)
		}
	}
}

func TestGroupByUnit(t *testing.T) {
	dev := &unit.Unit{Placement: unit.Placement{Name: "dev"}}
	prod := &unit.Unit{Placement: unit.Placement{Name: "prod"}}
	labelled := func(label string, o Outcome) Outcome {
		o.Findings = []finding.Finding{finding.New(testRule, "%s", label)}
		return o
	}
	outcomes := []Outcome{
		labelled("deleted unit", Outcome{Change: &finding.Change{Unit: "old"}}),
		labelled("prod object", Outcome{Unit: prod}),
		labelled("whole run", Outcome{}),
		labelled("prod change", Outcome{Change: &finding.Change{Unit: "prod"}}),
		labelled("dev object", Outcome{Unit: dev}),
	}
	GroupByUnit(outcomes, []*unit.Unit{dev, prod})
	var got []string
	for _, o := range outcomes {
		got = append(got, o.Findings[0].Message())
	}
	want := []string{"dev object", "prod object", "prod change", "deleted unit", "whole run"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFieldKey(t *testing.T) {
	for field, want := range map[string]string{
		"":                         "",
		"spec":                     "spec",
		"spec.containers[0].image": "image",
		"spec.containers[0]":       "",
	} {
		if got := FieldKey(finding.New(testRule, "a fault").WithField(field)); got != want {
			t.Errorf("%q: got %q, want %q", field, got, want)
		}
	}
}
