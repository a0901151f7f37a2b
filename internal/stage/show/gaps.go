package show

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
)

// WithoutAdvice is a finished unit with only the findings that say why it is not built as asked.
func WithoutAdvice(u *unit.Unit) *unit.Unit {
	built := u.Built
	built.Findings = gapsOf(u)
	built.Calls = slices.Clone(u.Calls)
	for i, call := range u.Calls {
		built.Calls[i].Input.Findings = finding.Errors(call.Input.Findings)
	}
	return &unit.Unit{Built: built, Placement: u.Placement}
}

func gapsOf(u *unit.Unit) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(u.Findings), func(f finding.Finding) bool {
		return f.Rule().Severity != finding.Error && !finding.IsUnchecked(f.Rule().Name)
	})
}

// Explain says why some chosen units are not built, where they do not say so themselves.
// The cause may be a unit above, or something that only the linter reports.
func Explain(chosen, unchosen []*unit.Unit) (outcomes []stage.Outcome) {
	isCause := map[*unit.Unit]bool{}
	for _, u := range chosen {
		causes := unbuiltAbove(u)
		for _, above := range causes {
			isCause[above] = true
		}
		if u.Missing != unit.Nothing && causes == nil && len(gapsOf(u)) == 0 {
			outcomes = append(outcomes, stage.Outcome{Unit: u, Findings: []finding.Finding{unexplained(u)}, IsCounted: true})
		}
	}
	for _, u := range unchosen {
		if isCause[u] {
			outcomes = append(outcomes, stage.Outcome{Unit: u, Findings: gapsOf(u), IsCounted: true})
		}
	}
	return outcomes
}

// unbuiltAbove lists the units that lead to one and were not built, so that its own settings are not known.
func unbuiltAbove(u *unit.Unit) (above []*unit.Unit) {
	for u = u.Parent; u != nil && u.Missing == unit.TheBuild; u = u.Parent {
		above = append(above, u)
	}
	return above
}

func unexplained(u *unit.Unit) finding.Finding {
	f := finding.New(finding.Unchecked, "the unit %q lacks something, such as its source", Name(u))
	f = f.WithHelp(finding.RunLint.Help).Lacking(Name(u), finding.RunLint)
	if u.Deployer == nil {
		return f
	}
	return f.In(u.Parent.Locate(unit.FieldAt(u.Deployer, nil)))
}

// HasFailed reports whether an error has kept a unit from being built in full, even if a comment silences that error.
func HasFailed(u *unit.Unit) bool {
	isCause := func(f finding.Finding) bool { return f.Rule() != finding.DuplicateKey }
	return slices.ContainsFunc(append(unbuiltAbove(u), u), func(u *unit.Unit) bool {
		return u.Missing != unit.Nothing && slices.ContainsFunc(finding.Errors(u.Findings), isCause)
	})
}
