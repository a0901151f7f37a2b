package unit

import (
	"cmp"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/templated"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// contextRules have findings that depend on the repository's layout, or on values and patches that a parent may add.
var contextRules = []*finding.Rule{
	finding.GitOpsInvalid,
	finding.UndefinedVariable,
	finding.RefusedVariable,
	finding.HelmRender,
}

// FinalFindings turns the findings of building the unit into the findings to report. Call it once all units are known.
func (u *Unit) FinalFindings(findings []finding.Finding) []finding.Finding {
	if u.Conclude != nil {
		findings = u.Conclude(findings)
	}
	return u.Downgrade(findings)
}

// Downgrade lowers the severity of some findings of reading or building the unit. If no cluster reaches the unit, the
// findings that a cluster might resolve become unchecked. A duplicate key that Argo CD accepts becomes a warning.
func (u *Unit) Downgrade(findings []finding.Finding) []finding.Finding {
	if !u.Unreached && !u.Apply.ByArgoCD {
		return findings
	}
	revised := slices.Clone(findings)
	for i, f := range findings {
		if u.toleratesDuplicateKey(f) {
			revised[i] = f.WithRule(finding.OverriddenKey).WithMessage(f.Message() + "; Argo CD keeps the last")
		} else if lack := u.missingContext(f); u.Unreached && lack != "" {
			revised[i] = f.WithRule(finding.Unchecked).
				WithMessage("no cluster is known to deploy this, and it is incomplete: "+lack).
				WithHelp(finding.DeployOrDelete.Help).
				WithMissingInput(cmp.Or(f.Location().File, u.Name), finding.DeployOrDelete)
		}
	}
	return revised
}

// toleratesDuplicateKey reports whether a finding is about a duplicate key in text that Argo CD parses, so that
// the server never sees both values. The files of a failed build do not count: kustomize reads them, and refuses.
func (u *Unit) toleratesDuplicateKey(f finding.Finding) bool {
	if f.Rule() != finding.DuplicateKey || !u.Apply.ByArgoCD || u.Missing == TheBuild {
		return false
	}
	document := f.Location().Span.Document
	return document != nil && slices.Contains(u.Sources, document.Source)
}

// missingContext describes what a deploying cluster might supply. It is empty for a finding that holds anywhere.
func (u *Unit) missingContext(f finding.Finding) string {
	document := f.Location().Span.Document
	switch {
	case f.Rule() == finding.Syntax && document != nil && templated.NeedsVariables(document):
		return "it cannot be read until its variables are filled in"
	case suggest.IsQuestion(f.Help()): // "did you mean" points to a typo, which no cluster would fix
		return ""
	case !f.AppliesAnywhere(), u.Deployer != nil && slices.Contains(contextRules, f.Rule()):
		return f.Message()
	}
	return ""
}
