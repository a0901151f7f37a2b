package worklist

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/templated"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// excuseIfUnreached takes from a unit that no cluster reaches the errors that a cluster's context might cure.
func excuseIfUnreached(u *unit.Unit) {
	if !u.Unreached {
		return
	}
	u.Findings = excused(u)
	if u.IsPlain() {
		dropTemplates(u)
	}
}

// contextRules are those whose findings rest on the repository's layout, or on values and patches that a parent may add.
var contextRules = []*finding.Rule{finding.GitOpsInvalid, finding.UndefinedVariable, finding.HelmRender}

func excused(u *unit.Unit) (findings []finding.Finding) {
	for _, f := range u.Findings {
		needsContext := !f.HoldsAnywhere() || u.Deployer != nil && slices.Contains(contextRules, f.Rule())
		if needsContext && !suggest.IsQuestion(f.Help()) { // a near name shows a typo
			f = incomplete(f.WithMessage("no cluster reaches this, and on its own it does not build: "+f.Message()), u.Name)
		}
		findings = append(findings, f)
	}
	return findings
}

// dropTemplates takes out the plain files that are no YAML until their variables are filled in.
func dropTemplates(u *unit.Unit) {
	var dropped []finding.Finding
	u.Drop(func(source *yamltext.Source) bool {
		at, isTemplate := templated.BrokenByVariable(source)
		if isTemplate {
			f := finding.New(finding.Unchecked, "no cluster reaches this file, and it cannot be read until its variables are filled in")
			dropped = append(dropped, incomplete(f.In(finding.PlaceOf(at)), source.Name))
		}
		return isTemplate
	})
	u.Findings = append(u.Findings, dropped...)
}

func incomplete(f finding.Finding, name string) finding.Finding {
	return f.WithRule(finding.Unchecked).WithHelp(finding.DeployOrDelete.Help).Lacking(name, finding.DeployOrDelete)
}
