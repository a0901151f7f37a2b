package settle

import "github.com/slipway-krm/slipway/internal/kube/finding"

// revise lets the builder of an entry's text take the finding back, and reports whether it did.
func (e *entry) revise() bool {
	if e.location.Revise == nil || e.severity == finding.Off || finding.IsUnchecked(e.Rule().Name) {
		return false
	}
	if revised := e.location.Revise(e.Finding); revised.Rule() != e.Rule() {
		e.Finding, e.isRevised = revised.WithFix(finding.Fix{}), true
	}
	return e.isRevised
}
