package fill

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// The limits on all of a cluster's sets of one kind together. A set's Go templates also have the limits of a chart.
const (
	maxObjects = 4000
	maxBytes   = 16 << 20
	maxSteps   = 4 * templates.MaxSteps
	// nodeSize is how many bytes a key or a value counts for, in addition to its text.
	nodeSize = 16
)

// budget is how much may still be generated. A set that exceeds it makes nothing, and so costs the other sets nothing.
type budget struct {
	objects, bytes int
	isExceeded     bool
}

// budgetKey identifies the sets that share their limits: those of one kind in one cluster.
type budgetKey struct {
	cluster *gitops.Cluster
	kind    string
}

// sharedBudget returns what is left for the cluster's sets of this kind.
// It needs no lock, since a cluster's deployers are followed one at a time.
func (s *Set) sharedBudget() *budget {
	left, _ := load.Once(s.cluster.Input, budgetKey{s.cluster, s.Kind}, func() (*budget, error) {
		return &budget{objects: maxObjects, bytes: maxBytes}, nil
	})
	return left
}

// run executes a Go template. Its steps count against the cluster's limit even if the set is then refused,
// since a set may generate any number of other sets.
func (b *Binding) run(template string) (*templates.Output, *templates.Failure) {
	type stepsKey budgetKey
	taken, _ := load.Once(b.cluster.Input, stepsKey{b.cluster, b.Kind}, func() (*int, error) { return new(int), nil })
	if *taken > maxSteps {
		message := "the cluster's " + b.Kind + "s take more than the limit of 8,000,000 steps together"
		return nil, &templates.Failure{Kind: templates.OverLimit, Message: message}
	}
	filler := b.GoTemplates
	if b.isTentative {
		filler = b.StrictTemplates()
	}
	before := filler.Steps()
	output, failure := filler.Fill(template, b.dot)
	*taken += min(filler.Steps()-before, templates.MaxSteps)
	return output, failure
}

// Commit deducts what the set has spent from the budget of the cluster's later sets.
func (s *Set) Commit() {
	shared := s.sharedBudget()
	s.committed = budget{objects: shared.objects - s.budget.objects, bytes: shared.bytes - s.budget.bytes}
	*shared = s.budget
}

// Refund undoes Commit, for a set whose objects are not used after all.
func (s *Set) Refund() {
	s.sharedBudget().objects += s.committed.objects
	s.sharedBudget().bytes += s.committed.bytes
}

// Discard frees all that was filled in, for a set that makes nothing.
func (s *Set) Discard() {
	clear(s.Origins)
	clear(s.filled)
	clear(s.unquoted)
}

// IsOverLimit reports whether the set has exceeded a limit.
func (s *Set) IsOverLimit() bool { return s.budget.isExceeded }

// SpendObjects counts the objects that a node makes. It returns a finding on that node once there are too many.
func (s *Set) SpendObjects(at *yaml.Node, count int) error {
	s.budget.objects -= count
	if s.budget.objects >= 0 {
		return nil
	}
	return s.overLimit(at, "the cluster's %ss make more than the limit of 4,000 %s", s.Kind, s.terms.Objects)
}

// SpendBytes is like SpendObjects, for the size of the objects and of their parameters.
func (s *Set) SpendBytes(at *yaml.Node, count int) error {
	if s.TrySpendBytes(count) {
		return nil
	}
	const message = "the cluster's %ss make more than the limit of 16 MiB of %s and %s"
	return s.overLimit(at, message, s.Kind, s.terms.Parameters, s.terms.Objects)
}

// TrySpendBytes counts bytes, and reports whether they were within the budget. If not, the next SpendBytes fails.
func (s *Set) TrySpendBytes(count int) bool {
	s.budget.bytes -= count
	return s.budget.bytes >= 0
}

func (s *Set) overLimit(at *yaml.Node, format string, args ...any) finding.Finding {
	s.budget.isExceeded = true
	return s.Invalid(at, format, args...)
}

// SizeOf returns how many bytes a tree counts for.
func SizeOf(n *yaml.Node) (size int) {
	yamlnode.Each(n, func(n *yaml.Node) { size += nodeSize + len(n.Value) })
	return size
}
