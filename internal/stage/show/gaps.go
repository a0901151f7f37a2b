package show

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
)

// WithoutAdvice returns a copy of a finished unit, with only the findings that explain why its build is incomplete.
func WithoutAdvice(u *unit.Unit) *unit.Unit {
	built := u.Built
	built.Findings = gapsOf(u)
	built.Calls = slices.Clone(u.Calls)
	for i, call := range u.Calls {
		built.Calls[i].Input.Findings = finding.Errors(call.Input.Findings)
	}
	return &unit.Unit{Built: built, Placement: u.Placement}
}

// gapsOf returns a unit's errors, and its findings about what is unchecked.
func gapsOf(u *unit.Unit) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(u.Findings), func(f finding.Finding) bool {
		return f.Rule().Severity != finding.Error && !finding.IsUnchecked(f.Rule().Name)
	})
}

// Explain returns findings for the chosen units that are incomplete but have no finding of their own to say why.
// The cause may be an unbuilt ancestor, or something that only the linter reports.
func Explain(chosen, unchosen []*unit.Unit) (outcomes []stage.Outcome) {
	isCause := map[*unit.Unit]bool{}
	for _, u := range chosen {
		causes := unbuiltAbove(u)
		for _, above := range causes {
			isCause[above] = true
		}
		if u.Missing != unit.Nothing && causes == nil && len(gapsOf(u)) == 0 {
			findings := []finding.Finding{unexplained(u)}
			outcomes = append(outcomes, stage.Outcome{Unit: u, Findings: findings, IsCounted: true})
		}
	}
	for _, u := range unchosen {
		if isCause[u] {
			outcomes = append(outcomes, stage.Outcome{Unit: u, Findings: gapsOf(u), IsCounted: true})
		}
	}
	return outcomes
}

// unbuiltAbove lists the nearest ancestors of a unit that were not built, so that its own settings are not known.
func unbuiltAbove(u *unit.Unit) (above []*unit.Unit) {
	for u = u.Parent; u != nil && u.Missing == unit.TheBuild; u = u.Parent {
		above = append(above, u)
	}
	return above
}

func unexplained(u *unit.Unit) finding.Finding {
	f := finding.New(finding.Unchecked, "the unit %q lacks something, such as its source", displayName(u))
	f = f.WithHelp(finding.RunLint.Help).WithMissingInput(displayName(u), finding.RunLint)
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
