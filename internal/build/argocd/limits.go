package argocd

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// The limits on all ApplicationSets of a cluster. Go templates also have those of a chart, for each set.
const (
	maxApplications = 4000
	maxBytes        = 16 << 20
	// nodeSize is what a key or a value counts for, beside its text.
	nodeSize = 16
)

// allowance is what may still be generated. A set that goes over it makes nothing, and so takes nothing from the others.
type allowance struct {
	applications, bytes int
	isSpent             bool
}

// allowanceOf needs no lock, since a cluster's objects are followed one at a time.
func allowanceOf(cluster *gitops.Cluster) *allowance {
	type allowanceIn struct{ *gitops.Cluster }
	left, _ := load.Once(cluster.Input, allowanceIn{cluster}, func() (*allowance, error) {
		return &allowance{applications: maxApplications, bytes: maxBytes}, nil
	})
	return left
}

func (s *set) spendApplications(at *yaml.Node, count int) error {
	s.allowance.applications -= count
	if s.allowance.applications >= 0 {
		return nil
	}
	return s.overLimit(at, "the cluster's ApplicationSets make more than the limit of 4,000 Applications")
}

func (s *set) spendBytes(at *yaml.Node, count int) error {
	s.allowance.bytes -= count
	if s.allowance.bytes >= 0 {
		return nil
	}
	return s.overLimit(at, "the cluster's ApplicationSets make more than the limit of 16 MiB of parameters and Applications")
}

func (s *set) overLimit(at *yaml.Node, message string) finding.Finding {
	s.allowance.isSpent = true
	return s.Invalid(at, "%s", message)
}

func sizeOf(n *yaml.Node) (size int) {
	yamlnode.Each(n, func(n *yaml.Node) { size += nodeSize + len(n.Value) })
	return size
}
