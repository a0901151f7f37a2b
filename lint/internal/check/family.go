// Package check is the API that families of rules are written against.
//
// A family can only add findings. If it uses a result that another family computes, it declares that in its Needs.
// It sees the cluster's other objects through a View, which records each look-up. An object's verdict can therefore
// be memoised: it stays valid for the same text in the same Placement, as long as the look-ups return the same objects.
package check

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// Family is a group of rules and the code that reports them.
// Any of its functions may be nil. All but Finish are called concurrently.
type Family struct {
	Rules []*finding.Rule
	// CRDs is YAML that defines kinds for which users have no CRD.
	CRDs string
	// Needs lists the results that Check uses. They are computed before it runs.
	Needs []Need
	// Check adds the family's findings to an object's verdict.
	Check func(*Subject)
	// Record keeps facts about each object that others may refer to, whether or not the object is checked.
	Record func(*Subject)
	// Relate judges a checked object in the context of its unit and its run. Unlike Check, it is never memoised.
	Relate func(*Cluster, *index.Entry) []finding.Finding
	// Finish runs last, and reports the findings that depend on the facts of all objects.
	Finish func(*Cluster, *index.Complete) []finding.Finding
}

// Need is a Result of any type.
type Need interface{ provide(*Subject) }

// Result is a value that is computed once for each object, and shared by the families that need it.
type Result[T any] struct{ compute func(*Subject) T }

// NewResult returns a Result that work computes. The function may also report findings.
func NewResult[T any](work func(*Subject) T) *Result[T] { return &Result[T]{work} }

// computed is a Result's value for one subject. A slice of these costs far less than a map.
type computed struct {
	need  Need
	value any
}

func (r *Result[T]) provide(s *Subject) {
	if r.indexIn(s) < 0 {
		s.results = append(s.results, computed{r, r.compute(s)})
	}
}

func (r *Result[T]) indexIn(s *Subject) int {
	return slices.IndexFunc(s.results, func(c computed) bool { return c.need == Need(r) })
}

// Of returns the result for a subject. It panics unless the calling family lists the result in its Needs.
func (r *Result[T]) Of(s *Subject) T {
	if !slices.Contains(s.needs, Need(r)) {
		panic("a family of rules uses a result that it does not declare")
	}
	return s.results[r.indexIn(s)].value.(T)
}
