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
	if ignored || in.Excludes != nil && e.unit != nil && e.place.File != "" && in.Excludes(e.place.File) {
		return finding.Off
	}
	return in.Policy.SeverityIn(e.place.File, rule)
}

// isQuiet goes by the rule's default, so that a stricter setting does not bring out what the user cannot change.
func (e *entry) isQuiet() bool {
	quiet := e.place.Quiet == finding.Error || e.place.Quiet == finding.Warning && e.Rule().Severity != finding.Error
	return quiet && !finding.IsUnchecked(e.Rule().Name)
}

// fails reports whether one finding is enough to fail the run.
func (e *entry) fails(policy stage.Policy) bool {
	return e.severity == finding.Error || policy.FailOn == "warning" || policy.FailOn == "unchecked" && finding.IsUnchecked(e.Rule().Name)
}

func failed(summary finding.Summary, policy stage.Policy) bool {
	switch {
	case summary.Errors > 0, policy.FailOnEmpty && summary.Objects == 0:
		return true
	case policy.FailOn == "warning" && summary.Warnings > 0:
		return true
	}
	return policy.FailOn != "error" && summary.Unchecked > 0 && !policy.Unlinted
}
