package admission

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
)

// MutationMayFixHelp is the help for a refusal of an object that a mutating policy was not run on.
const MutationMayFixHelp = "a mutating policy that cannot be run offline might fix this"

var aboutMetadata = lazy.Regexp(`(?i)label|annotation|selector`)

// MutationMayFix reports whether a mutation that was not run might fix a refusal by a plugin, Pod Security or an
// operator. Many mutations only add labels or annotations, and can then fix only a refusal that speaks of metadata.
//
// A refusal by a policy is judged in target.refusal instead, which searches the policy's text for the mutation's keys.
func MutationMayFix(verdict *apiserver.Verdict, refusal finding.Finding) bool {
	return slices.ContainsFunc(verdict.Admitted.MaySet, func(key string) bool {
		return !aboutMetadata().MatchString(key) ||
			aboutMetadata().MatchString(refusal.Field()+refusal.Message()+refusal.Help())
	})
}

// warnIfFixable turns a refusal into a warning if MutationMayFix says that a mutation might fix it.
func warnIfFixable(verdict *apiserver.Verdict, refusal finding.Finding) finding.Finding {
	if MutationMayFix(verdict, refusal) {
		return asFixable(refusal)
	}
	return refusal
}

// asFixable turns a refusal into a warning, with the help that a mutation might fix it.
func asFixable(refusal finding.Finding) finding.Finding {
	if refusal.Rule().Severity == finding.Error {
		refusal = refusal.WithRule(policyWarns)
	}
	return refusal.WithHelp(MutationMayFixHelp)
}
