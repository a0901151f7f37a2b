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

// incompleteness records why an object could not be checked in full.
type incompleteness struct {
	// skipped names the checks that could not run.
	skipped []string
	// partialAt is the path of the first field that showed the object to be a patch or a template.
	partialAt string
}

// SkipCheck records that a check cannot run because of the object's errors.
// The user is told about it only if those errors are silenced.
func (s *Subject) SkipCheck(what string) { s.skipped = append(s.skipped, what) }

// MarkUnchecked counts the object as unchecked, unless it is refused. The family gives the reason in its Finish.
func (s *Subject) MarkUnchecked() { s.verdict.CutShort = true }

// mayBePartial reports whether something outside the input may complete the object before it is applied.
func (s *Subject) mayBePartial() bool { return s.Unfinished || s.unreached }

// markPartial makes the later checks treat the object as a patch or a template.
// The steps lead to the field that shows this, or to the parent of the absent field that does.
func (s *Subject) markPartial(steps []yamlnode.Step, absent string) {
	if s.Kind == "Secret" { // in a damaged Secret, a key may be a secret value
		steps = steps[:min(1, len(steps))]
	}
	s.partialAt = cmp.Or(s.partialAt, strings.Trim(yamlnode.FormatPath(steps)+"."+absent, "."), "its top")
	s.Unfinished = true
}

// withoutSignsOfPartial drops the errors that only show the object to be a patch or a template, if it may be one.
func (s *Subject) withoutSignsOfPartial(errs field.ErrorList) field.ErrorList {
	if !s.mayBePartial() {
		return errs
	}
	errs = slices.DeleteFunc(errs, func(err *field.Error) bool {
		at := s.locate(err)
		isAbsent := at.absent != "" || err.Type == field.ErrorTypeRequired
		isExcused := (isAbsent || isToBeReplaced(at.node.Value, err)) && !s.isConsequence(at, err)
		if isExcused {
			s.markPartial(s.Steps(at.node), at.absent)
		}
		return isExcused
	})
	// A patch need not contain what its fields refer to. In a complete object, such a mismatch is a typo.
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		return s.Unfinished && (err.Type == field.ErrorTypeNotFound || apiserver.SelectorMismatch.Matches(err))
	})
}

// isToBeReplaced reports whether the value that an error is about looks like one that a patch or a person replaces.
func isToBeReplaced(value string, err *field.Error) bool {
	isChoice := err.Type == field.ErrorTypeNotSupported
	isName := err.Field == "metadata.name"
	return placeholder.IsMarker(value) ||
		!isChoice && placeholder.IsUpperSnakeCase(value) ||
		isName && placeholder.IsUnusedName(value)
}

// isSignOfPartial reports whether a decoding fault only shows the object to be a patch or a template.
// The steps lead to the fault's node.
func (s *Subject) isSignOfPartial(fault yamlnode.Fault, steps []yamlnode.Step) bool {
	if !s.mayBePartial() || len(steps) == 0 {
		return false
	}
	if fault.Unknown {
		return strings.HasPrefix(steps[len(steps)-1].Key(), "$") // a patch's directive
	}
	return placeholder.IsMarker(fault.Node.Value) || placeholder.IsUpperSnakeCase(fault.Node.Value)
}

// ExcuseAsPartial reports whether a rule should let a node pass because the object may be a patch or a template,
// and if so marks the object as one. If the rule objects to a field that n lacks, absent is that field's name.
func (s *Subject) ExcuseAsPartial(n *yaml.Node, absent string) bool {
	isExcused := s.mayBePartial() &&
		(absent != "" || placeholder.IsMarker(n.Value) || placeholder.IsUpperSnakeCase(n.Value))
	if isExcused {
		s.markPartial(s.Steps(n), absent)
	}
	return isExcused
}

// reportUnchecked adds notices to the verdict that say what was not checked, and why.
func (s *Subject) reportUnchecked() {
	notice := func(format string, args ...any) finding.Finding {
		return s.Finding(finding.Unchecked, s.Get("kind"), format, args...)
	}
	s.verdict.CutShort = s.verdict.CutShort || len(s.skipped) > 0
	if s.entry.Unfinished() && !s.HasErrors() {
		return // a finding about its unit or its file gives the cause
	}
	if s.partialAt != "" && s.unreached {
		const message = "no cluster is known to deploy this object, and it is incomplete at %s, " +
			"so it was checked only in part"
		f := notice(message, s.partialAt)
		f = f.WithHelp(finding.DeployOrDelete.Help).WithMissingInput(s.Resource().String(), finding.DeployOrDelete)
		s.verdict.CutShort = true
		s.verdict.Notices = append(s.verdict.Notices, f)
		return
	}
	for _, what := range s.skipped {
		f := notice("%s could not be checked, since the object does not fit its schema", what)
		if errors := finding.Errors(s.verdict.Findings); len(errors) > 0 {
			f = notice("%s could not be checked, since the object breaks the rule %s", what, errors[0].Rule().Name)
			f = f.WithHelp("that rule is ignored, turned off or made a warning here; correct the fault")
		}
		if s.CountOpaque(s.Node) > 0 {
			f = notice("%s could not be checked, since some values are placeholders or encrypted", what)
			f = f.WithHelp(finding.FillIn.Help).WithMissingInput(s.Resource().String(), finding.FillIn)
		}
		s.verdict.Notices = append(s.verdict.Notices, f)
	}
}
