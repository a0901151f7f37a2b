package settle

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
)

// severityOf is what the settings, the object's annotation and the file's comments make of a placed finding.
func (in Input) severityOf(e *entry, written comments) finding.Severity {
	rule := e.Rule().Name
	if e.isQuiet() || written.exempt(e) {
		return finding.Off
	}
	ignored := slices.ContainsFunc(finding.Patterns(e.Subject().Ignores), func(pattern string) bool { return finding.Covers(pattern, rule) })
	if ignored || in.Excludes != nil && e.unit != nil && e.location.File != "" && in.Excludes(e.location.File) {
		return finding.Off
	}
	return e.policy.SeverityIn(e.location.File, e.Rule())
}

// isQuiet goes by the rule's default, so that a stricter setting does not bring out what the user cannot change.
func (e *entry) isQuiet() bool {
	quiet := e.location.Quiet == finding.Error || e.location.Quiet == finding.Warning && e.Rule().Severity != finding.Error
	return quiet && !finding.IsUnchecked(e.Rule().Name)
}

// fails reports whether one finding is enough to fail the run.
func (e *entry) fails() bool {
	isUnchecked := finding.IsUnchecked(e.Rule().Name) && !e.policy.Unlinted
	return e.severity == finding.Error || e.policy.FailOn == "warning" || e.policy.FailOn == "unchecked" && isUnchecked
}

// weight is higher for a finding that matters more.
func (e *entry) weight() int {
	switch {
	case e.severity == finding.Error:
		return 2
	case e.fails():
		return 1
	}
	return 0
}

// failsWithoutFinding reports whether the counts alone fail the run.
func failsWithoutFinding(summary finding.Summary, policy stage.Policy) bool {
	return policy.FailOnEmpty && summary.Objects == 0 || policy.FailOn != "error" && summary.Unchecked > 0 && !policy.Unlinted
}
