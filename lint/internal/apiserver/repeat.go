package apiserver

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// holdsForRepeat reports whether a creation's verdict is also that of applying the same manifest again.
//
// The server takes any stored object back unchanged, and says no more of it than when it was new. It may say less,
// so the verdict must be silent. Only a CEL rule that sees the old object can refuse a repeat. A manifest that was
// copied from a cluster is no repeat, since it is merged with its earlier self as with a live object.
func (e *endpoint) holdsForRepeat(request Request, verdict *Verdict) bool {
	admitted := verdict.Admitted
	said := len(verdict.Faults) + len(verdict.Errors) + len(verdict.Conditional) + len(verdict.Warnings) +
		len(admitted.Refusals) + len(admitted.Conditional) + len(admitted.Charges)
	return said == 0 && !e.hasTransitionRules && !isLive(&manifest.Object{Node: request.Object})
}

func hasTransitionRules(schema *structuralschema.Structural) (found bool) {
	readsOld := func(rule apiextensionsv1.ValidationRule) bool { return strings.Contains(rule.Rule, "oldSelf") }
	visitor := structuralschema.Visitor{Structural: func(s *structuralschema.Structural) (changed bool) {
		found = found || slices.ContainsFunc(s.XValidations, readsOld)
		return false
	}}
	visitor.Visit(schema)
	return found
}
