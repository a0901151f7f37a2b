package settle

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
)

// severityOf applies the settings, the object's ignore annotation and the file's comments to a located finding.
func (in Input) severityOf(e *entry, ignores comments) finding.Severity {
	if e.isQuiet() || ignores.exempt(e) || e.isIgnoredByAnnotation() || in.excludes(e) {
		return finding.Off
	}
	return e.policy.SeverityIn(e.location.File, e.Rule())
}

func (e *entry) isIgnoredByAnnotation() bool {
	covers := func(pattern string) bool { return finding.MatchesRule(pattern, e.Rule().Name) }
	return slices.ContainsFunc(finding.SplitPatterns(e.Subject().Ignores), covers)
}

// excludes reports whether the entry is located in a file that the user has excluded.
func (in Input) excludes(e *entry) bool {
	return in.Excludes != nil && e.unit != nil && e.location.File != "" && in.Excludes(e.location.File)
}

// isQuiet reports whether the builder hides the finding because the user cannot change its text.
// It looks at the rule's default severity, so that a stricter setting does not bring such a finding back.
func (e *entry) isQuiet() bool {
	hidesAll := e.location.QuietUpTo == finding.Error
	hidesThis := e.location.QuietUpTo == finding.Warning && e.Rule().Severity != finding.Error
	return (hidesAll || hidesThis) && !e.isUnchecked()
}

// fails reports whether one finding is enough to fail the run.
func (e *entry) fails() bool {
	isUnchecked := e.isUnchecked() && !e.policy.Unlinted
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
	failsAsEmpty := policy.FailOnEmpty && summary.Objects == 0
	failsAsUnchecked := policy.FailOn != "error" && summary.Unchecked > 0 && !policy.Unlinted
	return failsAsEmpty || failsAsUnchecked
}

// revise lets the builder of an entry's text downgrade the finding to unchecked, and reports whether it did.
func (e *entry) revise() bool {
	if e.location.Revise == nil || e.severity == finding.Off || e.isUnchecked() {
		return false
	}
	if revised := e.location.Revise(e.Finding); revised.Rule() != e.Rule() {
		e.Finding = revised.WithFix(finding.Fix{})
		e.isRevised = true
	}
	return e.isRevised
}
