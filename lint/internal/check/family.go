// Package check is what a family of rules is written against.
//
// A family can only add findings. What it learns of an object from another family, it declares as a need.
// It sees the cluster's other objects through a View, which records each look-up. So an object's own verdict
// can be memoised: it holds for the same text in the same Placement, while the look-ups give the same answers.
package check

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// Family is some rules and the code that reports them. Any function may be nil, and all but Finish run concurrently.
type Family struct {
	Rules []*finding.Rule
	// CRDs describes, as YAML, kinds that no user has a CRD for.
	CRDs string
	// Needs has the results that Check uses. They are worked out before it runs.
	Needs []Need
	// Check gives the family's part of an object's own verdict.
	Check func(*Subject)
	// Record keeps facts of each object that others may refer to, checked or not.
	Record func(*Subject)
	// Relate judges a checked object by its place in the run. Unlike Check, it runs every time.
	Relate func(*Cluster, *index.Entry) []finding.Finding
	// Finish reports what needs the facts of all objects to tell.
	Finish func(*Cluster, *index.Complete) []finding.Finding
}

// Need is a Result of any type.
type Need interface{ provide(*Subject) }

// Result is something that is worked out once for each object, for the families that need it.
type Result[T any] struct{ work func(*Subject) T }

// NewResult takes the work, which may report findings too.
func NewResult[T any](work func(*Subject) T) *Result[T] { return &Result[T]{work} }

// provided is a result with its value for one subject. A list of them costs far less than a map.
type provided struct {
	need  Need
	value any
}

func (r *Result[T]) provide(s *Subject) {
	if r.indexIn(s) < 0 {
		s.results = append(s.results, provided{r, r.work(s)})
	}
}

func (r *Result[T]) indexIn(s *Subject) int {
	return slices.IndexFunc(s.results, func(p provided) bool { return p.need == Need(r) })
}

// Of gives the result to a family that has it among its Needs.
func (r *Result[T]) Of(s *Subject) T {
	if !slices.Contains(s.needs, Need(r)) {
		panic("a family of rules uses a result that it does not declare")
	}
	return s.results[r.indexIn(s)].value.(T)
}
