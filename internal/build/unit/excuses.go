package unit

import (
	"cmp"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/templated"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// contextRules are those whose findings rest on the repository's layout, or on values and patches that a parent may add.
var contextRules = []*finding.Rule{finding.GitOpsInvalid, finding.UndefinedVariable, finding.RefusedVariable, finding.HelmRender}

// Concluded takes the findings of building the unit, once all units are known, and gives those to report.
func (u *Unit) Concluded(findings []finding.Finding) []finding.Finding {
	if u.Conclude != nil {
		findings = u.Conclude(findings)
	}
	return u.Excused(findings)
}

// Excused takes findings of reading or building the unit. If no cluster reaches it, those that a cluster might cure become unchecked.
// A duplicate key that its controller takes becomes a warning.
func (u *Unit) Excused(findings []finding.Finding) []finding.Finding {
	if !u.Unreached && !u.Apply.ByArgoCD {
		return findings
	}
	excused := slices.Clone(findings)
	for i, f := range findings {
		if u.forgives(f) {
			excused[i] = f.WithRule(finding.OverriddenKey).WithMessage(f.Message() + "; Argo CD keeps the last")
		} else if lack := u.whatContextCures(f); u.Unreached && lack != "" {
			f = f.WithRule(finding.Unchecked).WithMessage("no cluster is known to deploy this, and it is incomplete: " + lack)
			excused[i] = f.WithHelp(finding.DeployOrDelete.Help).Lacking(cmp.Or(f.Location().File, u.Name), finding.DeployOrDelete)
		}
	}
	return excused
}

// forgives reports whether a finding is about a duplicate key in the text that Argo CD parses, so that the server never sees both.
// The files beneath a build that failed are kustomize's to read, which refuses such a key.
func (u *Unit) forgives(f finding.Finding) bool {
	if f.Rule() != finding.DuplicateKey || !u.Apply.ByArgoCD || u.Missing == TheBuild {
		return false
	}
	document := f.Location().Span.Document
	return document != nil && slices.Contains(u.Sources, document.Source)
}

// whatContextCures is empty for a finding that holds in any context.
func (u *Unit) whatContextCures(f finding.Finding) string {
	document := f.Location().Span.Document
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
