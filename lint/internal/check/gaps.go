package check

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
)

// gaps are what keeps an object from being checked in full.
type gaps struct {
	// leftOut names the checks that could not run.
	leftOut []string
	// partialAt is the first field that has shown the object to be a patch or a template.
	partialAt string
}

// LeaveOut notes a check that cannot run because of the object's errors. That is reported if they are silenced.
func (s *Subject) LeaveOut(what string) { s.leftOut = append(s.leftOut, what) }

// MarkUnchecked counts the object as unchecked, unless it is refused. The family says why in its Finish.
func (s *Subject) MarkUnchecked() { s.verdict.CutShort = true }

// mayBePartial reports whether something that is not at hand may complete the object before it is applied.
func (s *Subject) mayBePartial() bool { return s.Unfinished || s.unreached }

// takeAsPartial has the later checks treat the object as a patch or a template, for what one of its fields has or lacks.
func (s *Subject) takeAsPartial(steps []yamlnode.Step, absent string) {
	if s.Kind == "Secret" { // a damaged one may have a value for a key
		steps = steps[:min(1, len(steps))]
	}
	s.partialAt = cmp.Or(s.partialAt, strings.Trim(yamlnode.FormatPath(steps)+"."+absent, "."), "its top")
	s.Unfinished = true
}

// withoutGaps leaves out the errors that only show the object to be a patch or a template, if it may be one.
func (s *Subject) withoutGaps(errs field.ErrorList) field.ErrorList {
	if !s.mayBePartial() {
		return errs
	}
	errs = slices.DeleteFunc(errs, func(err *field.Error) bool {
		at := s.locate(err)
		isAbsent := at.rest != "" || err.Type == field.ErrorTypeRequired
		isGap := (isAbsent || isToBeReplaced(at.node.Value, err)) && !s.follows(at, err)
		if isGap {
			s.takeAsPartial(s.Steps(at.node), at.rest)
		}
		return isGap
	})
	// A patch need not have what its parts refer to. In a whole object, such a mismatch is a typo.
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		return s.Unfinished && (err.Type == field.ErrorTypeNotFound || apiserver.SelectorMismatch.Has(err))
	})
}

func isToBeReplaced(value string, err *field.Error) bool {
	isChoice := err.Type == field.ErrorTypeNotSupported
	isName := err.Field == "metadata.name"
	return placeholder.IsMarker(value) || !isChoice && placeholder.IsStandIn(value) || isName && placeholder.IsUnusedName(value)
}

// isGap is withoutGaps for a node that does not fit its type. The steps lead to it.
func (s *Subject) isGap(fault yamlnode.Fault, steps []yamlnode.Step) bool {
	if !s.mayBePartial() || len(steps) == 0 {
		return false
	}
	if fault.Unknown {
		return strings.HasPrefix(steps[len(steps)-1].Key(), "$") // a patch's directive
	}
	return placeholder.IsMarker(fault.Node.Value) || placeholder.IsStandIn(fault.Node.Value)
}

// ExcuseAsGap is withoutGaps for a node that a rule refuses, perhaps for a field that it lacks.
func (s *Subject) ExcuseAsGap(n *yaml.Node, absent string) bool {
	isGap := s.mayBePartial() && (absent != "" || placeholder.IsMarker(n.Value) || placeholder.IsStandIn(n.Value))
	if isGap {
		s.takeAsPartial(s.Steps(n), absent)
	}
	return isGap
}

// noteGaps says what was not checked, and why.
func (s *Subject) noteGaps() {
	notice := func(format string, args ...any) finding.Finding {
		return s.Finding(finding.Unchecked, s.Get("kind"), format, args...)
	}
	s.verdict.CutShort = s.verdict.CutShort || len(s.leftOut) > 0
	if s.entry.Unfinished() && !s.HasErrors() {
		return // a finding about its unit or its file gives the cause
	}
	if s.partialAt != "" && s.unreached {
		f := notice("no cluster is known to deploy this object, and it is incomplete at %s, so it was checked only in part", s.partialAt)
		f = f.WithHelp(finding.DeployOrDelete.Help).Lacking(s.Resource().String(), finding.DeployOrDelete)
		s.verdict.CutShort = true
		s.verdict.Notices = append(s.verdict.Notices, f)
		return
	}
	for _, what := range s.leftOut {
		f := notice("%s could not be checked, since the object does not fit its schema", what)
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
