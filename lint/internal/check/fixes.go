package check

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// fixFor gives the one certain cure of a fault, if it has one. The steps lead to its node.
func (s *Subject) fixFor(fault yamlnode.Fault, steps []yamlnode.Step) finding.Fix {
	n := fault.Node
	switch {
	case len(steps) == 0:
	case s.Group == "rbac.authorization.k8s.io" && steps[0].Key() != "metadata":
		// A rule or a subject that starts to work grants more, and a person should decide that.
	case s.Is("rbac.authorization.k8s.io", "ClusterRole") && (fault.Meant == "labels" || len(steps) > 1 && steps[1].Key() == "labels"):
		// So does a label by which other roles take in this one's rules.
	case fault.Unknown && fault.Meant != "" && fault.Meant == fault.OnlyTypo:
		return finding.Fix{Kind: finding.Rename, Old: steps[len(steps)-1].Key(), New: fault.Meant}
	case n.Kind != yaml.ScalarNode || yamlnode.IsNull(n):
	case fault.Wanted == yamlnode.WantString && n.Tag != yamlnode.StringTag:
		return finding.Fix{Kind: finding.Quote}
	case fault.Wanted == yamlnode.WantInt && n.Tag == yamlnode.StringTag:
		return finding.Fix{Kind: finding.Unquote}
	}
	return finding.Fix{}
}
