package unit

import (
	"cmp"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/templated"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// contextRules are those whose findings rest on the repository's layout, or on values and patches that a parent may add.
var contextRules = []*finding.Rule{finding.GitOpsInvalid, finding.UndefinedVariable, finding.HelmRender}

// Excused takes findings of reading or building the unit. If no cluster reaches it, those that a cluster might cure become unchecked.
func (u *Unit) Excused(findings []finding.Finding) []finding.Finding {
	if !u.Unreached {
		return findings
	}
	excused := slices.Clone(findings)
	for i, f := range findings {
		if lack := u.whatContextCures(f); lack != "" {
			f = f.WithRule(finding.Unchecked).WithMessage("no cluster is known to deploy this, and it is incomplete: " + lack)
			excused[i] = f.WithHelp(finding.DeployOrDelete.Help).Lacking(cmp.Or(f.Site().File, u.Name), finding.DeployOrDelete)
		}
	}
	return excused
}

// whatContextCures is empty for a finding that holds in any context.
func (u *Unit) whatContextCures(f finding.Finding) string {
	document := f.Site().Span.Document
	switch {
	case f.Rule() == finding.Syntax && document != nil && templated.NeedsVariables(document):
		return "it cannot be read until its variables are filled in"
	case suggest.IsQuestion(f.Help()): // a near name shows a typo
		return ""
	case !f.HoldsAnywhere(), u.Deployer != nil && slices.Contains(contextRules, f.Rule()):
		return f.Message()
	}
	return ""
}
