package gitops

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Help texts that several controllers give.
const (
	// HelpNamespaceName is for a text that is not a valid name of a namespace.
	HelpNamespaceName = "write up to 63 lower-case letters, digits and hyphens"
	// HelpWholeCluster is for an object that a deployer needs, and that is not in the input.
	HelpWholeCluster = "lint the folder of the whole cluster, if this repository makes it"
)

// ChartNotKnown makes the finding for a chart whose address or version contains a placeholder.
func (o Object) ChartNotKnown(at *yaml.Node) finding.Finding {
	return o.Unchecked(at, "the chart's address or version is filled in later, so it was not rendered")
}
