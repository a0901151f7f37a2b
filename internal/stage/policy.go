package stage

import (
	"cmp"
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Policy decides the severity of each finding, and what fails a run.
type Policy struct {
	// Severities holds the severities that the user has set, by rule name.
	Severities map[string]finding.Severity
	Overrides  []Override
	// CheckRule returns an error for a pattern that matches no rule.
	CheckRule func(pattern string) error
	// FailOn is "error", "unchecked" or "warning".
	FailOn      string
	FailOnEmpty bool
	// Unlinted says that linting is turned off, so that unchecked objects are no reason to fail.
	Unlinted bool
}

// Override gives some rules another severity in some files.
type Override struct {
	Covers     func(file string) bool
	Severities map[string]finding.Severity
}

// SeverityIn returns a rule's severity in a file. The file is "" for a finding without a location.
func (p Policy) SeverityIn(file string, rule *finding.Rule) finding.Severity {
	for _, override := range slices.Backward(p.Overrides) {
		if severity, isSet := override.Severities[rule.Name]; isSet && file != "" && override.Covers(file) {
			return severity
		}
	}
	return cmp.Or(p.Severities[rule.Name], rule.Severity)
}

// IsOnAnywhere reports whether a rule's findings may be reported in any file.
func (p Policy) IsOnAnywhere(rule *finding.Rule) bool {
	return p.SeverityIn("", rule) != finding.Off || slices.ContainsFunc(p.Overrides, func(o Override) bool {
		return o.Severities[rule.Name] == finding.Warning || o.Severities[rule.Name] == finding.Error
	})
}
