package check

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
)

// gaps are what keeps an object from being checked in full.
type gaps struct {
	// leftOut names the checks that could not run.
	leftOut []string
	// isPartial says that the object has shown itself to be a patch or a template.
	isPartial bool
}

// LeaveOut notes a check that cannot run because of the object's errors. That is reported if they are silenced.
func (s *Subject) LeaveOut(what string) { s.leftOut = append(s.leftOut, what) }

// mayBePartial reports whether something that is not at hand may complete the object before it is applied.
func (s *Subject) mayBePartial() bool { return s.Unfinished || s.unreached }

// excuseAsPartial reports whether a fault is only that of a patch or a template. The later checks then take the object for one.
func (s *Subject) excuseAsPartial(isAbsence bool, value string) bool {
	if !s.mayBePartial() || !isAbsence && !placeholder.IsMarker(value) {
		return false
	}
	s.isPartial = true
	s.Unfinished = true
	return true
}

// isAbsence reports whether adding to the object could mend an error.
func isAbsence(at place, err *field.Error) bool {
	isUnmatched := apiserver.SelectorMismatch.Has(err) // labels can be added to both
	return at.rest != "" || err.Type == field.ErrorTypeRequired || err.Type == field.ErrorTypeNotFound || isUnmatched
}

// noteGaps says what was not checked, and why.
func (s *Subject) noteGaps() {
	notice := func(format string, args ...any) finding.Finding {
		return s.Finding(finding.Unchecked, s.Get("kind"), format, args...)
	}
	s.verdict.CutShort = len(s.leftOut) > 0
	if s.entry.Unfinished() && !s.HasErrors() {
		return // a finding about its unit or its file gives the cause
	}
	if s.isPartial {
		f := notice("the object is incomplete and no cluster reaches it, so it was checked only in part")
		f = f.WithHelp(finding.DeployOrDelete.Help).Lacking(s.Resource().String(), finding.DeployOrDelete)
		s.verdict.CutShort = true
		s.verdict.Notices = append(s.verdict.Notices, f)
		return
	}
	for _, what := range s.leftOut {
		f := notice("%s could not be checked, since the server would not get that far", what)
		if errors := finding.Errors(s.verdict.Findings); len(errors) > 0 {
			f = notice("%s could not be checked, since the object breaks the rule %s", what, errors[0].Rule().Name)
			f = f.WithHelp("that rule is ignored, turned off or made a warning here; correct the fault")
		}
		if s.CountOpaque(s.Node) > 0 {
			f = notice("%s could not be checked, since some values are placeholders or encrypted", what)
			f = f.WithHelp(finding.FillIn.Help).Lacking(s.Resource().String(), finding.FillIn)
		}
		s.verdict.Notices = append(s.verdict.Notices, f)
	}
}
