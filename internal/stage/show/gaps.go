package show

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// WithGaps is a finished unit with only the findings that say why it is not built as asked. Advice is for linting.
func WithGaps(u *unit.Unit) *unit.Unit {
	built := u.Built
	built.Findings = slices.DeleteFunc(slices.Clone(u.Findings), func(f finding.Finding) bool {
		return f.Rule().Severity != finding.Error && !finding.IsUnchecked(f.Rule().Name)
	})
	built.Calls = slices.Clone(u.Calls)
	for i, call := range u.Calls {
		built.Calls[i].Input.Findings = finding.Errors(call.Input.Findings)
	}
	if built.Missing != unit.Nothing && len(built.Findings) == 0 {
		built.Findings = append(built.Findings, unexplained(u))
	}
	return &unit.Unit{Built: built, Placement: u.Placement}
}

// unexplained is for a unit whose builder leaves the reason to another unit, or to the linter.
func unexplained(u *unit.Unit) finding.Finding {
	f := finding.New(finding.Unchecked, "the unit %q was not built in full", Name(u))
	f = f.WithHelp("slipway lint says what it lacks, such as its source")
	if u.Deployer == nil {
		return f
	}
	if u.Parent.Missing == unit.TheBuild {
		f = f.WithHelp("that is because the unit " + Name(u.Parent) + " was not built")
	}
	return f.In(u.Parent.Locate(unit.FieldAt(u.Deployer, nil)))
}

// HasFailed reports whether an error has kept a unit from being built in full, even if a comment silences that error.
func HasFailed(u *unit.Unit) bool {
	isCause := func(f finding.Finding) bool { return f.Rule() != finding.DuplicateKey }
	return u.Missing != unit.Nothing && slices.ContainsFunc(finding.Errors(u.Findings), isCause)
}
