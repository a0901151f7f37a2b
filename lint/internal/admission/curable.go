package admission

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
)

// MutationMayFixHelp is the help for a refusal of an object that a mutation has not been run on.
const MutationMayFixHelp = "a mutating policy that cannot be run offline might cure this"

var aboutMetadata = lazy.Regexp(`(?i)label|annotation|selector`)

// MutationMayFix reports whether a mutation that was not run might cure a refusal that is not a policy's.
// Many mutations only add labels or annotations, and those cure nothing else.
func MutationMayFix(verdict *apiserver.Verdict, refusal finding.Finding) bool {
	return slices.ContainsFunc(verdict.Admitted.MaySet, func(key string) bool {
		return !aboutMetadata().MatchString(key) ||
			aboutMetadata().MatchString(refusal.Field()+refusal.Message()+refusal.Help())
	})
}

// unlessCurable makes a warning of such a refusal.
func unlessCurable(verdict *apiserver.Verdict, refusal finding.Finding) finding.Finding {
	if MutationMayFix(verdict, refusal) {
		return curable(refusal)
	}
	return refusal
}

func curable(refusal finding.Finding) finding.Finding {
	if refusal.Rule().Severity == finding.Error {
		refusal = refusal.WithRule(policyWarns)
	}
	return refusal.WithHelp(MutationMayFixHelp)
}
